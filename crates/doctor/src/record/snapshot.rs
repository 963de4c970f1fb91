//! Snapshots and their classes.

use dunnage_manifest::ObjectId;
use serde::{Deserialize, Serialize};

use super::{Meta, SNAPSHOT_GROUP, StatusError};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot {
    pub metadata: Meta,
    pub spec: SnapshotSpec,
    /// None until the snapshot controller has seen it.
    pub status: Option<SnapshotStatus>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SnapshotSpec {
    pub volume_snapshot_class_name: Option<String>,
    pub source: SnapshotSource,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SnapshotSource {
    pub persistent_volume_claim_name: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SnapshotStatus {
    pub ready_to_use: bool,
    /// Set once the snapshot is cut. A cloud may then take hours to make it ready.
    pub creation_time: Option<jiff::Timestamp>,
    pub bound_volume_snapshot_content_name: Option<String>,
    pub restore_size: Option<String>,
    pub error: Option<StatusError>,
}

impl Snapshot {
    pub fn id(&self) -> ObjectId {
        Self::id_of(&self.metadata.namespace, &self.metadata.name)
    }

    pub fn id_of(namespace: &str, name: &str) -> ObjectId {
        ObjectId::new(SNAPSHOT_GROUP, "VolumeSnapshot", Some(namespace), name)
    }

    pub fn is_ready(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.ready_to_use)
    }

    pub fn content(&self) -> Option<&str> {
        self.status.as_ref()?.bound_volume_snapshot_content_name.as_deref()
    }

    pub fn error(&self) -> Option<&super::Message> {
        Some(&self.status.as_ref()?.error.as_ref()?.message)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SnapshotClass {
    pub metadata: Meta,
    pub driver: String,
}
