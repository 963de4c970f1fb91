//! What the driver is and can do.

use super::messages::{
    Capabilities, Capability, CapabilityType, Empty, GetPluginInfoResponse, NodeGetInfoResponse, PluginInfo,
    RegistrationStatus,
};
use super::{Plugin, Registration};
use crate::NAME;

pub fn info() -> GetPluginInfoResponse {
    GetPluginInfoResponse { name: NAME.into(), vendor_version: env!("CARGO_PKG_VERSION").into() }
}

pub fn plugin_capabilities() -> Capabilities {
    const CONTROLLER_SERVICE: i32 = 1;
    const VOLUME_ACCESSIBILITY_CONSTRAINTS: i32 = 2;
    const ONLINE: i32 = 1;
    let mut all = list(&[CONTROLLER_SERVICE, VOLUME_ACCESSIBILITY_CONSTRAINTS]);
    all.capabilities
        .push(Capability { service_or_rpc: None, volume_expansion: Some(CapabilityType { value: ONLINE }) });
    all
}

pub fn controller_capabilities() -> Capabilities {
    const CREATE_DELETE_VOLUME: i32 = 1;
    const GET_CAPACITY: i32 = 4;
    const CREATE_DELETE_SNAPSHOT: i32 = 5;
    const CLONE_VOLUME: i32 = 7;
    const EXPAND_VOLUME: i32 = 9;
    const SINGLE_NODE_MULTI_WRITER: i32 = 13;
    list(&[
        CREATE_DELETE_VOLUME,
        GET_CAPACITY,
        CREATE_DELETE_SNAPSHOT,
        CLONE_VOLUME,
        EXPAND_VOLUME,
        SINGLE_NODE_MULTI_WRITER,
    ])
}

pub fn node_capabilities() -> Capabilities {
    const STAGE_UNSTAGE_VOLUME: i32 = 1;
    const GET_VOLUME_STATS: i32 = 2;
    const EXPAND_VOLUME: i32 = 3;
    const VOLUME_CONDITION: i32 = 4;
    const SINGLE_NODE_MULTI_WRITER: i32 = 5;
    list(&[STAGE_UNSTAGE_VOLUME, GET_VOLUME_STATS, EXPAND_VOLUME, VOLUME_CONDITION, SINGLE_NODE_MULTI_WRITER])
}

fn list(values: &[i32]) -> Capabilities {
    let capability = |&value| Capability { service_or_rpc: Some(CapabilityType { value }), volume_expansion: None };
    Capabilities { capabilities: values.iter().map(capability).collect() }
}

impl Plugin {
    pub(super) fn node_info(&self) -> NodeGetInfoResponse {
        NodeGetInfoResponse { node_id: self.node.clone(), accessible_topology: Some(self.topology()) }
    }

    pub(super) fn registration_info(&self) -> PluginInfo {
        PluginInfo {
            plugin_type: "CSIPlugin".into(),
            name: NAME.into(),
            endpoint: super::socket(&self.kubelet_dir).to_string_lossy().into(),
            supported_versions: vec!["1.0.0".into()],
        }
    }

    pub(super) fn registered(&self, status: RegistrationStatus) -> Empty {
        self.registration.send_replace(if status.plugin_registered {
            tracing::info!("registered with the kubelet");
            Registration::Accepted
        } else {
            Registration::Refused(status.error)
        });
        Empty {}
    }
}
