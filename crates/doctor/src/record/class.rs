//! Classes, CSIDrivers, and what limits or serves them.

use std::collections::BTreeMap;

use dunnage_manifest::ObjectId;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Meta, Node, STORAGE_GROUP};

const NO_PROVISIONER: &str = "kubernetes.io/no-provisioner";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Class {
    pub metadata: Meta,
    pub provisioner: String,
    pub volume_binding_mode: BindingMode,
    pub allow_volume_expansion: bool,
    pub allowed_topologies: Vec<Topology>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum BindingMode {
    #[default]
    Immediate,
    WaitForFirstConsumer,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Topology {
    pub match_label_expressions: Vec<TopologyLabel>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TopologyLabel {
    pub key: String,
    pub values: Vec<String>,
}

impl Class {
    pub fn id(&self) -> ObjectId {
        Self::id_of(self.name())
    }

    pub fn id_of(name: &str) -> ObjectId {
        ObjectId::new(STORAGE_GROUP, "StorageClass", None, name)
    }

    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    pub fn provisions(&self) -> bool {
        self.provisioner != NO_PROVISIONER
    }

    pub fn waits_for_pod(&self) -> bool {
        self.volume_binding_mode == BindingMode::WaitForFirstConsumer
    }

    pub fn allows(&self, node: &Node) -> bool {
        let holds = |label: &TopologyLabel| label.values.iter().any(|value| node.label(&label.key) == Some(value));
        self.allowed_topologies.is_empty()
            || self.allowed_topologies.iter().any(|it| it.match_label_expressions.iter().all(holds))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CsiDriver {
    pub metadata: Meta,
    pub spec: CsiDriverSpec,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiDriverSpec {
    pub fs_group_policy: FsGroupPolicy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FsGroupPolicy {
    File,
    None,
    #[default]
    #[serde(other)]
    ReadWriteOnceWithFSType,
}

impl CsiDriver {
    pub fn id_of(name: &str) -> ObjectId {
        ObjectId::new(STORAGE_GROUP, "CSIDriver", None, name)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Quota {
    pub metadata: Meta,
    pub status: QuotaStatus,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct QuotaStatus {
    pub hard: BTreeMap<String, String>,
    pub used: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lease {
    pub metadata: Meta,
    pub spec: LeaseSpec,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LeaseSpec {
    pub renew_time: Option<Timestamp>,
}
