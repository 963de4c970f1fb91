//! A description's `install`, once its conditions and values are resolved.

use std::collections::BTreeMap;

use dunnage_manifest::Object;
use serde::Deserialize;

use crate::program::Permission;
use crate::{Capability, Program, Role};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Install {
    /// Present for a CSI driver.
    pub csi: Option<Csi>,
    /// The Deployment.
    pub controller: Option<Pod>,
    /// The DaemonSet.
    pub node: Option<Pod>,
    /// What the sidecar table should assume besides what follows from the rest of the description.
    pub capabilities: Vec<Capability>,
    /// What every class has unless it says otherwise. Its name is unused.
    pub class_defaults: Class,
    /// The classes of an add-on that lists none.
    pub classes: Vec<Class>,
    /// What to tell the user when there is no class.
    pub without_class: Option<String>,
    pub snapshot_class: Option<SnapshotClass>,
    /// Built-in sets of CRDs.
    pub crds: Vec<String>,
    /// Anything else, as written. A ConfigMap value that is not text is stored as JSON.
    pub objects: Vec<Object>,
    pub companion: Option<Companion>,
    /// Told to the user.
    pub notices: Vec<String>,
    /// Settings that do not go together: any entry stops the install.
    pub refusals: Vec<String>,
}

impl Install {
    /// Whether the generator gives the driver a socket, and sidecars to go with it.
    pub fn has_socket(&self) -> bool {
        self.csi.as_ref().is_some_and(|csi| !csi.registers_itself)
    }

    /// A pod's own sidecars, and those that every CSI driver has, in the order of their roles.
    pub fn sidecars(&self, component: Component, pod: &Pod) -> Vec<&'static Program> {
        let is_wanted = |program: &&Program| match program.role {
            Role::LivenessProbe => self.has_socket(),
            Role::Registrar => self.has_socket() && component == Component::Node,
            _ => pod.sidecars.contains_key(&program.name),
        };
        let mut sidecars: Vec<_> = Program::all().iter().filter(is_wanted).collect();
        sidecars.sort_by_key(|program| program.role);
        sidecars
    }

    /// The sidecars of both pods, each once.
    pub fn all_sidecars(&self) -> Vec<&'static Program> {
        let both = self.pods().flat_map(|(component, pod)| self.sidecars(component, pod));
        both.map(|program| (program.role, program)).collect::<BTreeMap<_, _>>().into_values().collect()
    }

    /// False for a driver of inline volumes only, and for what is no driver at all.
    pub fn serves_claims(&self) -> bool {
        let modes = self.csi.as_ref().map(|csi| csi.volume_lifecycle_modes.as_slice());
        modes.map_or(!self.classes.is_empty(), |modes| modes != ["Ephemeral"])
    }

    pub fn pods(&self) -> impl Iterator<Item = (Component, &Pod)> {
        let pods = [(Component::Controller, &self.controller), (Component::Node, &self.node)];
        pods.into_iter().filter_map(|(component, pod)| Some((component, pod.as_ref()?)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    Controller,
    Node,
}

impl Component {
    pub const ALL: [Self; 2] = [Self::Controller, Self::Node];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Controller => "controller",
            Self::Node => "node",
        }
    }

    /// The setting that names its ServiceAccount.
    pub fn account_setting(self) -> &'static str {
        match self {
            Self::Controller => "controllerAccount",
            Self::Node => "nodeAccount",
        }
    }
}

/// The CSIDriver object, and how the driver meets the kubelet.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Csi {
    pub pod_info_on_mount: bool,
    pub storage_capacity: bool,
    pub requires_republish: bool,
    pub se_linux_mount: bool,
    pub fs_group_policy: Option<String>,
    pub volume_lifecycle_modes: Vec<String>,
    pub node_allocatable_update_period_seconds: Option<i64>,
    pub token_audiences: Vec<String>,
    /// The socket's folder below the kubelet's `plugins`, if it is not the driver's name.
    pub plugin_dir: Option<String>,
    /// The driver makes its own socket and registers it, so it gets no registrar and no liveness probe.
    pub registers_itself: bool,
}

/// A workload, told by its driver's container.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Pod {
    /// Read by [`Driver::workload_name`](super::Driver::workload_name), since no setting may change it.
    #[serde(rename = "name")]
    _name: Option<String>,
    /// Read by [`Driver::usual_account`](super::Driver::usual_account).
    #[serde(rename = "account")]
    _account: Option<String>,
    pub account_annotations: BTreeMap<String, String>,
    /// The container's name, if it is not the driver's.
    pub container: Option<String>,
    pub command: Vec<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, EnvValue>,
    pub mounts: Vec<Mount>,
    pub ports: BTreeMap<String, Port>,
    /// The name of a Service for all those ports. Its address is written into volumes, so it must never change.
    pub service: Option<String>,
    /// Without them, a CSI driver is probed through the liveness sidecar.
    pub probes: Probes,
    /// How long the driver may take to answer the liveness sidecar.
    pub probe_timeout_seconds: Option<i32>,
    pub pre_stop: Vec<String>,
    /// The flag that takes the address to serve metrics on. A port called `metrics` does as well.
    pub metrics_flag: Option<String>,
    pub memory: Option<String>,
    /// Arguments by sidecar, beyond those that wire it up.
    pub sidecars: BTreeMap<String, Vec<String>>,
    /// Init containers that run Dunnage's own image.
    pub agents: Vec<Agent>,
    /// What the driver's container needs, unless the program table knows.
    pub permissions: Vec<Permission>,
    /// It calls a service outside the cluster, so `proxy` and `trustedCA` apply to it.
    pub calls_out: bool,

    pub host_network: bool,
    /// On the host's network, it looks up the names of Services.
    pub cluster_dns: bool,
    pub privileged: bool,
    /// It runs as root though it is not privileged.
    pub root: bool,
    /// Linux capabilities beyond the runtime's usual ones.
    pub linux_capabilities: Vec<String>,
    pub read_only_root: bool,
    /// It starts pods that mount host paths, under its own account.
    pub starts_host_pods: bool,

    /// Two copies must never run at once.
    pub single: bool,
    /// The only node that it may run on.
    pub on_node: Option<String>,
    /// Label values of nodes that it stays off.
    pub avoid_nodes: BTreeMap<String, Vec<String>>,
    /// Under a hosted control plane it stays with the nodes, though its pod would be allowed to move.
    pub stays_in_guest: bool,
}

impl Pod {
    /// The mounts of the driver's container and of its agents.
    pub fn all_mounts(&self) -> impl Iterator<Item = &Mount> {
        self.mounts.iter().chain(self.agents.iter().flat_map(|agent| &agent.mounts))
    }

    /// The `dnsPolicy` on the host's network. The node's resolver works even before the cluster's is up.
    pub fn dns_policy(&self) -> &'static str {
        if self.cluster_dns { "ClusterFirstWithHostNet" } else { "Default" }
    }
}

#[derive(Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected text, `{field: …}` or `{secret: …, key: …}`")]
pub enum EnvValue {
    Text(String),
    Field { field: String },
    Secret { secret: String, key: String },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub name: String,
    pub args: Vec<String>,
    #[serde(default)]
    pub mounts: Vec<Mount>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "WrittenMount")]
pub struct Mount {
    pub source: MountSource,
    pub at: String,
    pub read_only: bool,
    /// Mounts made below it show on the host.
    pub bidirectional: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MountSource {
    /// `kind` is the `type` of a hostPath volume.
    Host {
        path: String,
        kind: String,
    },
    Secret(String),
    ConfigMap(String),
    Claim(String),
    /// An empty folder in memory, shared by the containers that give the same name.
    Scratch(String),
    /// A folder that holds `token`: the account's token for this audience.
    Token(String),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct WrittenMount {
    host: Option<String>,
    #[serde(rename = "type")]
    host_kind: Option<String>,
    secret: Option<String>,
    config_map: Option<String>,
    claim: Option<String>,
    scratch: Option<String>,
    token: Option<String>,
    at: Option<String>,
    read_only: bool,
    bidirectional: bool,
}

impl TryFrom<WrittenMount> for Mount {
    type Error = &'static str;

    fn try_from(mount: WrittenMount) -> Result<Self, Self::Error> {
        let at = mount.at.or(mount.host.clone()).ok_or("a mount needs `at`, unless it is a host path")?;
        let kind = mount.host_kind.unwrap_or_else(|| "Directory".into());
        let sources = [
            mount.host.map(|path| MountSource::Host { path, kind }),
            mount.secret.map(MountSource::Secret),
            mount.config_map.map(MountSource::ConfigMap),
            mount.claim.map(MountSource::Claim),
            mount.scratch.map(MountSource::Scratch),
            mount.token.map(MountSource::Token),
        ];
        let Ok([source]) = <[_; 1]>::try_from(sources.into_iter().flatten().collect::<Vec<_>>()) else {
            return Err("a mount takes exactly one of host, secret, configMap, claim, scratch and token");
        };
        let is_fixed = matches!(source, MountSource::Secret(_) | MountSource::ConfigMap(_) | MountSource::Token(_));
        Ok(Self { source, at, read_only: mount.read_only || is_fixed, bidirectional: mount.bidirectional })
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Port {
    pub port: u16,
    /// It listens on UDP as well as TCP.
    #[serde(default)]
    pub udp: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Probes {
    pub liveness: Option<Probe>,
    pub readiness: Option<Probe>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Probe {
    /// The name of one of the pod's `ports`.
    pub port: String,
    /// Without a path, the probe only connects.
    pub path: Option<String>,
    pub period_seconds: Option<i32>,
    pub timeout_seconds: Option<i32>,
    pub failure_threshold: Option<i32>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Class {
    pub name: String,
    /// `false` keeps it from becoming the default of a cluster that has none.
    pub default: Option<bool>,
    pub parameters: BTreeMap<String, String>,
    pub mount_options: Option<Vec<String>>,
    /// Its volumes can be reached from every node, so they need not wait for a pod.
    pub binds_at_once: bool,
    pub allow_volume_expansion: Option<bool>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SnapshotClass {
    pub name: String,
    #[serde(default)]
    pub parameters: BTreeMap<String, String>,
}

/// A DaemonSet of someone else's without which the driver is of no use.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Companion {
    /// It is known by mounting one of these.
    pub host_paths: Vec<String>,
    /// What to tell the user when there is none.
    pub missing: String,
}
