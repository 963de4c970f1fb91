//! The fields of `snapshot.storage.k8s.io/v1` that the driver reads.

use futures::StreamExt;
use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::{ClusterResourceScope, NamespaceResourceScope};
use kube::api::ObjectMeta;
use kube::runtime::watcher::{Config, Event};
use kube::{Api, Client};
use serde::Deserialize;

use super::api;
use crate::NAME;
use crate::handle::Handle;

pub const GROUP: &str = "snapshot.storage.k8s.io";

macro_rules! resource {
    ($type:ident, $group:literal, $plural:literal, $scope:ty) => {
        impl k8s_openapi::Resource for $type {
            const API_VERSION: &str = concat!($group, "/v1");
            const GROUP: &str = $group;
            const KIND: &str = stringify!($type);
            const VERSION: &str = "v1";
            const URL_PATH_SEGMENT: &str = $plural;
            type Scope = $scope;
        }

        impl k8s_openapi::Metadata for $type {
            type Ty = ObjectMeta;

            fn metadata(&self) -> &ObjectMeta {
                &self.metadata
            }

            fn metadata_mut(&mut self) -> &mut ObjectMeta {
                &mut self.metadata
            }
        }
    };
}

resource!(VolumeSnapshot, "snapshot.storage.k8s.io", "volumesnapshots", NamespaceResourceScope);
resource!(VolumeSnapshotContent, "snapshot.storage.k8s.io", "volumesnapshotcontents", ClusterResourceScope);
resource!(CustomResourceDefinition, "apiextensions.k8s.io", "customresourcedefinitions", ClusterResourceScope);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct VolumeSnapshot {
    pub metadata: ObjectMeta,
    pub status: SnapshotStatus,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SnapshotStatus {
    pub bound_volume_snapshot_content_name: Option<String>,
    pub ready_to_use: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct VolumeSnapshotContent {
    pub metadata: ObjectMeta,
    pub spec: ContentSpec,
    pub status: ContentStatus,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContentSpec {
    pub driver: String,
    pub deletion_policy: String,
    pub source: ContentSource,
    pub volume_snapshot_ref: ObjectReference,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContentSource {
    pub volume_handle: Option<String>,
    pub snapshot_handle: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContentStatus {
    pub snapshot_handle: Option<String>,
    pub ready_to_use: bool,
    pub error: Option<serde::de::IgnoredAny>,
}

impl VolumeSnapshotContent {
    /// The handle that the content was made from, a volume's or a snapshot's, if it is this driver's.
    pub fn source(&self) -> Option<Handle> {
        let source = &self.spec.source;
        let handle = source.snapshot_handle.as_ref().or(source.volume_handle.as_ref());
        Handle::parse(handle.filter(|_| self.spec.driver == NAME)?)
    }

    /// The snapshot that the content stands for, taken or not. It follows from fields that no node can
    /// write, so none can point a content at another's data.
    pub fn snapshot(&self) -> Option<Handle> {
        let mut handle = self.source()?;
        if self.spec.source.snapshot_handle.is_none() {
            handle.id = crate::handle::Id::for_name(&format!("snapshot-{}", self.metadata.uid.as_ref()?));
        }
        Some(handle)
    }
}

#[derive(Clone, Debug, Deserialize)]
struct CustomResourceDefinition {
    metadata: ObjectMeta,
    #[serde(default)]
    status: DefinitionStatus,
}

#[derive(Clone, Debug, Default, Deserialize)]
struct DefinitionStatus {
    conditions: Option<Vec<Condition>>,
}

#[derive(Clone, Debug, Deserialize)]
struct Condition {
    r#type: String,
    status: String,
}

/// Waits until the cluster serves snapshot contents, which may be never.
pub async fn installed(client: Client) {
    let config = Config::default().fields(&format!("metadata.name=volumesnapshotcontents.{GROUP}"));
    let established = |condition: &Condition| condition.r#type == "Established" && condition.status == "True";
    let mut changes = api::watch(Api::<CustomResourceDefinition>::all(client), config);
    while let Some(change) = changes.next().await {
        if let Event::Apply(definition) | Event::InitApply(definition) = change
            && definition.status.conditions.iter().flatten().any(established)
        {
            return;
        }
    }
}
