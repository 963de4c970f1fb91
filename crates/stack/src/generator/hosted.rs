//! A controller that runs beside a hosted control plane, in the management cluster.
//!
//! Only Dunnage's own agents see the guest's admin kubeconfig. They keep a token of the controller's narrow
//! guest account in memory, and the driver and its sidecars use that. The pod has no token for the
//! management cluster.

use dunnage_catalog::Release;
use dunnage_catalog::driver::{Agent, Component, EnvValue, Mount, MountSource};
use dunnage_manifest::{Object, Problem};
use itertools::Itertools;
use k8s_openapi::api::core::v1::{
    Affinity, EnvVar, NodeAffinity, NodeSelectorTerm, PodAffinity, PodAffinityTerm, PodSpec, PreferredSchedulingTerm,
    ServiceAccount, Toleration, WeightedPodAffinityTerm,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;

use super::Side;
use super::meta::{Labels, labels, object, selector, text};
use super::placement::requirement;
use super::pod::{self, Assembly};
use super::security::touches_host;
use super::volumes::{self, TOKEN_FILE};
use super::workload::Workload;
use crate::spec::{self, Hosted};

const ADMIN_FOLDER: &str = "/etc/guest-admin";
const GUEST_FOLDER: &str = "/var/run/secrets/guest";
const GUEST_KUBECONFIG: &str = "/var/run/secrets/guest/kubeconfig";

/// HyperShift's labels: of a control plane's pods, and of nodes for any control plane or for one.
const CONTROL_PLANE_POD: &str = "hypershift.openshift.io/hosted-control-plane";
const CONTROL_PLANE_NODE: &str = "hypershift.openshift.io/control-plane";
const CLUSTER_NODE: &str = "hypershift.openshift.io/cluster";

impl Workload<'_> {
    /// Set for a workload on the management side.
    pub fn hosted(&self) -> Option<&Hosted> {
        self.context.stack.spec.hosted.as_ref().filter(|_| self.side == Side::Management)
    }

    pub fn moves_to_management(&self) -> bool {
        self.is_hosted_controller() && self.reason_to_stay().is_none()
    }

    /// Why a hosted stack's controller cannot leave the guest.
    pub fn reason_to_stay(&self) -> Option<&'static str> {
        let is_guests = |mount: &Mount| matches!(mount.source, MountSource::Claim(_) | MountSource::ConfigMap(_));
        match self.pod {
            _ if !self.is_hosted_controller() => None,
            pod if touches_host(pod) => Some("it needs privilege, a host path or the host's network"),
            pod if pod.stays_in_guest
                || pod.starts_host_pods
                || pod.service.is_some()
                || pod.all_mounts().any(is_guests) =>
            {
                Some("it works only inside the cluster that it serves")
            }
            _ => None,
        }
    }

    fn is_hosted_controller(&self) -> bool {
        self.component == Component::Controller && self.context.stack.spec.hosted.is_some()
    }

    /// An account without rights, for pull Secrets and admission to hang on.
    pub fn management_account(&self) -> Option<Object> {
        self.hosted()?;
        let metadata = self.metadata(&self.account);
        Some(object(&ServiceAccount { metadata, automount_service_account_token: Some(false), ..Default::default() }))
    }

    pub fn owner_references(&self) -> Option<Vec<OwnerReference>> {
        let spec::Owner { api_version, kind, name, uid } = self.hosted()?.owner.clone()?;
        Some(vec![OwnerReference { api_version, kind, name, uid, ..Default::default() }])
    }

    pub fn hosted_labels(&self) -> Labels {
        let Some(hosted) = self.hosted() else { return Labels::new() };
        let mut all = hosted.labels.clone();
        all.extend(labels([(CONTROL_PLANE_POD, &*hosted.namespace)]));
        all
    }

    /// Replaces the guest's scheduling with the control plane's.
    pub fn with_hosted_placement(&self, spec: PodSpec) -> PodSpec {
        let Some(hosted) = self.hosted() else { return spec };
        let nodes = [(CONTROL_PLANE_NODE, "true", 50), (CLUSTER_NODE, &*hosted.namespace, 100)];
        let set_aside = nodes.map(|(key, value, _)| Toleration {
            key: text(key),
            operator: text("Equal"),
            value: text(value),
            effect: text("NoSchedule"),
            toleration_seconds: None,
        });
        let usual_priority = self.context.openshift.then(|| "hypershift-control-plane".to_owned());
        PodSpec {
            priority_class_name: hosted.priority_class_name.clone().or(usual_priority),
            node_selector: spec
                .node_selector
                .map(|selector| selector.into_iter().chain(hosted.node_selector.clone()).collect()),
            tolerations: Some(
                set_aside.into_iter().chain(hosted.tolerations.iter().cloned().map(toleration)).collect(),
            ),
            affinity: Some(near_control_plane(hosted, &nodes)),
            ..spec
        }
    }

    /// Where a mount's content comes from on this side. The kubelet could only project a management token.
    pub fn local_source(&self, source: &MountSource) -> MountSource {
        match source {
            MountSource::Token(audience) if self.hosted().is_some() => {
                MountSource::Scratch(format!("token-{audience}"))
            }
            other => other.clone(),
        }
    }

    pub fn guest_mount(&self) -> Option<Mount> {
        self.hosted().map(|_| volumes::read_only(guest_account(), GUEST_FOLDER))
    }

    pub fn guest_variable(&self) -> Option<EnvVar> {
        self.hosted().map(|_| pod::variable("KUBECONFIG", &EnvValue::Text(GUEST_KUBECONFIG.into())))
    }

    /// Points a program at the guest. Its lease must be there too, where the pod's own namespace is not.
    pub fn guest_arguments(&self, release: Option<Release>, args: &[String]) -> Vec<String> {
        let Some(release) = release.filter(|_| self.hosted().is_some()) else { return Vec::new() };
        let elects = release.invoke(args.iter().map(String::as_str)).enabled("leader-election") == Some(true);
        let kubeconfig = release.flag("kubeconfig").map(|_| format!("--kubeconfig={GUEST_KUBECONFIG}"));
        let lease = elects.then(|| format!("--leader-election-namespace={}", self.context.namespace));
        kubeconfig.into_iter().chain(lease).collect()
    }
}

impl Assembly<'_> {
    /// Waits for the guest's API, then mints each token once before the pod starts, and again while it runs.
    pub fn add_guest_access(&mut self) -> Result<(), Problem> {
        let workload = self.workload;
        let Some(hosted) = workload.hosted() else { return Ok(()) };
        let wait = self.agent(&admin_agent(hosted, "wait-for-api", "wait-for-api"))?;
        self.init_containers.push(wait);

        let audiences = workload.pod.all_mounts().filter_map(|mount| match &mount.source {
            MountSource::Token(audience) => Some((mount.source.clone(), format!("--audience={audience}"))),
            _ => None,
        });
        let own = (guest_account(), format!("--write-kubeconfig={GUEST_KUBECONFIG}"));
        for (index, (source, purpose)) in [own].into_iter().chain(audiences.unique()).enumerate() {
            let token = if index == 0 { "guest-token".to_owned() } else { format!("cloud-token-{index}") };
            let mut agent = admin_agent(hosted, &format!("renew-{token}"), "mint-token");
            agent.mounts.push(volumes::mount(source, GUEST_FOLDER));
            agent.args.extend([
                format!("--namespace={}", workload.context.namespace),
                format!("--service-account={}", workload.account),
                format!("--token-file={GUEST_FOLDER}/{TOKEN_FILE}"),
                purpose,
            ]);
            let renew = self.agent(&agent)?;
            agent.name = format!("mint-{token}");
            agent.args.push("--once".into());
            let mint = self.agent(&agent)?;
            self.init_containers.push(mint);
            self.containers.push(renew);
        }
        Ok(())
    }
}

fn guest_account() -> MountSource {
    MountSource::Scratch("guest-account".into())
}

fn admin_agent(hosted: &Hosted, name: &str, subcommand: &str) -> Agent {
    let kubeconfig = format!("--kubeconfig={ADMIN_FOLDER}/{}", hosted.kubeconfig_key());
    Agent {
        name: name.to_owned(),
        args: vec!["agent".into(), subcommand.into(), kubeconfig],
        mounts: vec![volumes::read_only(MountSource::Secret(hosted.kubeconfig_secret().into()), ADMIN_FOLDER)],
    }
}

fn toleration(given: spec::Toleration) -> Toleration {
    let spec::Toleration { key, operator, value, effect, toleration_seconds } = given;
    Toleration { key, operator, value, effect, toleration_seconds }
}

/// Prefers the nodes that are set aside for control planes, and the node that this one's pods are on.
fn near_control_plane(hosted: &Hosted, nodes: &[(&str, &str, i32)]) -> Affinity {
    let nodes = nodes.iter().map(|&(label, value, weight)| {
        let match_expressions = Some(vec![requirement(label, "In", vec![value.into()])]);
        PreferredSchedulingTerm { weight, preference: NodeSelectorTerm { match_expressions, match_fields: None } }
    });
    let pod_affinity_term = PodAffinityTerm {
        label_selector: Some(selector(labels([(CONTROL_PLANE_POD, &*hosted.namespace)]))),
        topology_key: "kubernetes.io/hostname".into(),
        ..Default::default()
    };
    let pods = vec![WeightedPodAffinityTerm { weight: 100, pod_affinity_term }];
    Affinity {
        node_affinity: Some(NodeAffinity {
            preferred_during_scheduling_ignored_during_execution: Some(nodes.collect()),
            ..Default::default()
        }),
        pod_affinity: Some(PodAffinity {
            preferred_during_scheduling_ignored_during_execution: Some(pods),
            ..Default::default()
        }),
        pod_anti_affinity: None,
    }
}
