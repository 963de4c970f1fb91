//! The CSIDriver object.

use dunnage_catalog::Role;
use dunnage_manifest::Object;
use k8s_openapi::api::storage::v1::{CSIDriver, CSIDriverSpec, TokenRequest};

use super::context::Context;
use super::meta::{self, NAME_LABEL, labels, metadata, some};

pub(super) fn object(context: &Context) -> Option<Object> {
    let csi = context.install.csi.as_ref()?;
    let request = |audience: &String| TokenRequest { audience: audience.clone(), expiration_seconds: None };
    Some(meta::object(&CSIDriver {
        metadata: metadata(context.provisioner(), None, labels([(NAME_LABEL, &*context.driver.name)])),
        spec: CSIDriverSpec {
            attach_required: Some(context.runs(Role::Attacher)),
            pod_info_on_mount: Some(csi.pod_info_on_mount),
            fs_group_policy: csi.fs_group_policy.clone(),
            storage_capacity: some(csi.storage_capacity),
            requires_republish: some(csi.requires_republish),
            se_linux_mount: some(csi.se_linux_mount),
            volume_lifecycle_modes: some(csi.volume_lifecycle_modes.clone()),
            node_allocatable_update_period_seconds: csi.node_allocatable_update_period_seconds,
            token_requests: some(csi.token_audiences.iter().map(request).collect()),
        },
    }))
}
