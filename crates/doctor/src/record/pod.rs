//! Pods: where they may run, what they mount, and how far they have come.

use std::collections::BTreeMap;

use dunnage_manifest::ObjectId;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Condition, Message, Meta, Node, NodeSelector, Taint};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pod {
    pub metadata: Meta,
    pub spec: PodSpec,
    pub status: PodStatus,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    pub node_name: Option<String>,
    pub node_selector: BTreeMap<String, String>,
    pub affinity: Affinity,
    pub tolerations: Vec<Toleration>,
    pub security_context: SecurityContext,
    pub volumes: Vec<PodVolume>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Affinity {
    pub node_affinity: NodeAffinity,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NodeAffinity {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    pub required: Option<NodeSelector>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Toleration {
    pub key: String,
    pub operator: String,
    pub value: String,
    pub effect: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SecurityContext {
    pub fs_group: Option<i64>,
    pub fs_group_change_policy: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodVolume {
    pub name: String,
    pub persistent_volume_claim: Option<ClaimSource>,
    pub ephemeral: Option<Ephemeral>,
    pub csi: Option<InlineSource>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimSource {
    pub claim_name: String,
}

/// A volume whose claim Kubernetes makes for the pod.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ephemeral {}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InlineSource {
    pub driver: String,
    pub volume_attributes: InlineAttributes,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InlineAttributes {
    pub secret_provider_class: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodStatus {
    pub phase: PodPhase,
    pub conditions: Vec<Condition>,
    pub init_container_statuses: Vec<ContainerStatus>,
    pub container_statuses: Vec<ContainerStatus>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PodPhase {
    #[default]
    Pending,
    Running,
    Succeeded,
    Failed,
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: String,
    pub ready: bool,
    pub restart_count: u32,
    pub state: ContainerState,
    pub last_state: ContainerState,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ContainerState {
    pub waiting: Option<Waiting>,
    pub terminated: Option<Terminated>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Waiting {
    pub reason: String,
    pub message: Message,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Terminated {
    pub reason: String,
    pub exit_code: i32,
}

impl Pod {
    pub fn id(&self) -> ObjectId {
        ObjectId::new("", "Pod", Some(&self.metadata.namespace), &self.metadata.name)
    }

    pub fn node(&self) -> Option<&str> {
        self.spec.node_name.as_deref()
    }

    /// The claim behind one of this pod's volumes, if it has one.
    pub fn claim_of(&self, volume: &PodVolume) -> Option<String> {
        let named = volume.persistent_volume_claim.as_ref().map(|claim| claim.claim_name.clone());
        let made = || format!("{}-{}", self.metadata.name, volume.name);
        named.or_else(|| volume.ephemeral.is_some().then(made))
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status.phase, PodPhase::Succeeded | PodPhase::Failed)
    }

    /// Since when the pod has been ready, if it is.
    pub fn ready_since(&self) -> Option<Timestamp> {
        self.condition("Ready").filter(|ready| ready.holds())?.last_transition_time
    }

    /// When the pod stopped being ready, or else when it was made.
    pub fn unready_since(&self) -> Option<Timestamp> {
        let changed = self.condition("Ready").and_then(|ready| ready.last_transition_time);
        changed.or(self.metadata.creation_timestamp)
    }

    /// Neither ended nor being deleted.
    pub fn is_active(&self) -> bool {
        !self.has_ended() && !self.metadata.is_deleted()
    }

    /// The scheduler's reasons, while it finds no node.
    pub fn unschedulable(&self) -> Option<&Message> {
        let refusal = self.condition("PodScheduled").filter(|scheduled| !scheduled.holds());
        refusal.map(|refusal| &refusal.message)
    }

    /// When the pod got its node, or else when it was made.
    pub fn waiting_since(&self) -> Option<Timestamp> {
        let scheduled = self.condition("PodScheduled").filter(|scheduled| scheduled.holds());
        scheduled.and_then(|it| it.last_transition_time).or(self.metadata.creation_timestamp)
    }

    /// Whether the kubelet has yet to get past the pod's volumes, which it mounts before anything else.
    pub fn awaits_mounts(&self) -> bool {
        let has_sandbox = self.condition("PodReadyToStartContainers").is_some_and(Condition::holds);
        let is_unstarted = |container: &ContainerStatus| {
            let reason = container.state.waiting.as_ref().map(|waiting| waiting.reason.as_str());
            matches!(reason, Some("ContainerCreating" | "PodInitializing"))
        };
        self.node().is_some()
            && self.status.phase == PodPhase::Pending
            && !has_sandbox
            && self.containers().all(is_unstarted)
    }

    pub fn containers(&self) -> impl Iterator<Item = &ContainerStatus> {
        self.status.init_container_statuses.iter().chain(&self.status.container_statuses)
    }

    fn condition(&self, kind: &str) -> Option<&Condition> {
        Condition::find(&self.status.conditions, kind)
    }
}

impl PodVolume {
    pub fn is_storage(&self) -> bool {
        self.persistent_volume_claim.is_some() || self.ephemeral.is_some() || self.csi.is_some()
    }
}

impl PodSpec {
    pub fn selects(&self, node: &Node) -> bool {
        self.node_selector.iter().all(|(key, value)| node.label(key) == Some(value))
            && self.affinity.node_affinity.required.iter().all(|terms| terms.matches(node))
    }

    /// The taints that keep such a pod off the node.
    pub fn barred_by<'a>(&self, node: &'a Node) -> impl Iterator<Item = &'a Taint> {
        let is_tolerated = |taint| self.tolerations.iter().any(|it| it.covers(taint));
        node.spec.taints.iter().filter(move |taint| taint.bars() && !is_tolerated(taint))
    }
}

impl Toleration {
    fn covers(&self, taint: &Taint) -> bool {
        (self.key.is_empty() || self.key == taint.key)
            && (self.effect.is_empty() || self.effect == taint.effect)
            && (self.operator == "Exists" || self.value == taint.value)
    }
}
