//! How much of the node each pod gets, and what Pod Security and OpenShift must be told about it.

use dunnage_catalog::driver::{Component, MountSource, Pod};
use k8s_openapi::api::core::v1::{Capabilities, PodSecurityContext, SeccompProfile, SecurityContext};

use super::Side;
use super::meta::{Labels, labels, some};
use super::workload::Workload;

/// The user of distroless images, such as the sidecars'.
const UNPRIVILEGED_USER: i64 = 65532;

/// The levels of the Pod Security Standards, from the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Restricted,
    Baseline,
    Privileged,
}

impl Level {
    pub fn of(component: Component, pod: &Pod) -> Self {
        match pod {
            _ if component == Component::Node || touches_host(pod) || pod.starts_host_pods => Self::Privileged,
            _ if pod.root => Self::Baseline,
            _ => Self::Restricted,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Restricted => "restricted",
            Self::Baseline => "baseline",
            Self::Privileged => "privileged",
        }
    }

    /// The SecurityContextConstraints that admit such a pod on OpenShift.
    pub fn constraints(self) -> &'static str {
        if self == Self::Restricted { "nonroot-v2" } else { "privileged" }
    }
}

pub(super) fn touches_host(pod: &Pod) -> bool {
    let mounts_host = pod.all_mounts().any(|mount| matches!(mount.source, MountSource::Host { .. }));
    pod.privileged || pod.host_network || mounts_host || !pod.linux_capabilities.is_empty()
}

impl Workload<'_> {
    pub fn level(&self) -> Level {
        Level::of(self.component, self.pod)
    }

    /// All containers share one user, because they share a socket that only its owner may use.
    pub fn pod_security(&self) -> PodSecurityContext {
        let pod = self.pod;
        let is_root =
            pod.root || pod.privileged || !pod.linux_capabilities.is_empty() || self.component == Component::Node;
        // OpenShift picks the user of a pod that has no SecurityContextConstraints of its own.
        let is_assigned = self.side == Side::Management && self.context.openshift;
        let user = if is_root { Some(0) } else { (!is_assigned).then_some(UNPRIVILEGED_USER) };
        // The runtime's profile may forbid the very calls that the added capabilities are for.
        let profile = SeccompProfile { type_: "RuntimeDefault".into(), localhost_profile: None };
        PodSecurityContext {
            run_as_user: user,
            run_as_group: user,
            run_as_non_root: some(!is_root),
            seccomp_profile: pod.linux_capabilities.is_empty().then_some(profile),
            ..Default::default()
        }
    }

    pub fn driver_security(&self) -> SecurityContext {
        let added = Capabilities { add: Some(self.pod.linux_capabilities.clone()), drop: None };
        let base = match self.pod {
            pod if pod.privileged => privileged(),
            pod if pod.linux_capabilities.is_empty() => confined(),
            _ => SecurityContext { capabilities: Some(added), ..Default::default() },
        };
        SecurityContext { read_only_root_filesystem: some(self.pod.read_only_root), ..base }
    }

    /// SELinux keeps a confined container from the host's files, and from a privileged container's socket.
    pub fn helper_security(&self, needs_host: bool) -> SecurityContext {
        if needs_host && self.context.openshift { privileged() } else { confined() }
    }

    /// The pod's annotations on OpenShift.
    pub fn openshift_annotations(&self) -> Labels {
        if !self.context.openshift || self.side == Side::Management {
            return Labels::new();
        }
        labels([
            ("openshift.io/required-scc", self.level().constraints()),
            ("target.workload.openshift.io/management", r#"{"effect": "PreferredDuringScheduling"}"#),
        ])
    }
}

fn privileged() -> SecurityContext {
    SecurityContext { privileged: Some(true), read_only_root_filesystem: Some(true), ..Default::default() }
}

fn confined() -> SecurityContext {
    SecurityContext {
        allow_privilege_escalation: Some(false),
        capabilities: Some(Capabilities { add: None, drop: Some(vec!["ALL".into()]) }),
        read_only_root_filesystem: Some(true),
        ..Default::default()
    }
}
