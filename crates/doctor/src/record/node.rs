//! Nodes, the drivers registered on them, and the volumes attached to them.

use std::collections::BTreeMap;

use dunnage_manifest::{ObjectId, Requirement};
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Condition, Meta, STORAGE_GROUP, StatusError};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    pub metadata: NodeMeta,
    pub spec: NodeSpec,
    pub status: NodeStatus,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeMeta {
    pub name: String,
    pub labels: BTreeMap<String, String>,
    pub creation_timestamp: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeSpec {
    pub taints: Vec<Taint>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeStatus {
    pub conditions: Vec<Condition>,
}

impl Node {
    pub fn id(&self) -> ObjectId {
        ObjectId::new("", "Node", None, self.name())
    }

    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.metadata.labels.get(key).map(String::as_str)
    }

    pub fn is_ready(&self) -> bool {
        self.readiness().is_some_and(Condition::holds)
    }

    /// When the node last became ready, or stopped being so.
    pub fn changed_at(&self) -> Option<Timestamp> {
        self.readiness().and_then(|it| it.last_transition_time).or(self.metadata.creation_timestamp)
    }

    fn readiness(&self) -> Option<&Condition> {
        Condition::find(&self.status.conditions, "Ready")
    }
}

impl Taint {
    pub fn bars(&self) -> bool {
        self.effect != "PreferNoSchedule"
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSelector {
    pub node_selector_terms: Vec<Term>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Term {
    pub match_expressions: Vec<Requirement>,
    /// The only field that Kubernetes lets these name is `metadata.name`.
    pub match_fields: Vec<Requirement>,
}

impl NodeSelector {
    pub fn matches(&self, node: &Node) -> bool {
        self.node_selector_terms.iter().any(|term| {
            term.requirements().next().is_some()
                && term.match_expressions.iter().all(|label| label.holds(node.label(&label.key)))
                && term.match_fields.iter().all(|field| field.holds(Some(node.name())))
        })
    }
}

impl Term {
    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.match_expressions.iter().chain(&self.match_fields)
    }
}

impl std::fmt::Display for NodeSelector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let terms = self.node_selector_terms.iter().map(|term| term.requirements().join(", "));
        write!(f, "{}", terms.format(" or "))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CsiNode {
    pub metadata: Meta,
    pub spec: CsiNodeSpec,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CsiNodeSpec {
    pub drivers: Option<Vec<Registration>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Registration {
    pub name: String,
    pub allocatable: Allocatable,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Allocatable {
    pub count: Option<usize>,
}

impl CsiNode {
    pub fn registration(&self, driver: &str) -> Option<&Registration> {
        self.spec.drivers.iter().flatten().find(|registration| registration.name == driver)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Attachment {
    pub metadata: Meta,
    pub spec: AttachmentSpec,
    pub status: AttachmentStatus,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachmentSpec {
    pub attacher: String,
    pub node_name: String,
    pub source: AttachmentSource,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachmentSource {
    pub persistent_volume_name: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachmentStatus {
    pub attached: bool,
    pub attach_error: Option<StatusError>,
    pub detach_error: Option<StatusError>,
}

impl Attachment {
    pub fn id(&self) -> ObjectId {
        ObjectId::new(STORAGE_GROUP, "VolumeAttachment", None, &self.metadata.name)
    }

    pub fn volume(&self) -> Option<&str> {
        self.spec.source.persistent_volume_name.as_deref()
    }
}
