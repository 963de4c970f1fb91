//! The messages that the driver serves, from CSI 1.12 and the kubelet's plugin registration API.
//!
//! Names and tags are the specifications'. Fields that the driver has no use for are left out, secrets
//! among them, and each `oneof` is written as optional fields, which is the same on the wire.

use std::collections::BTreeMap;

macro_rules! messages {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty = ($($encoding:tt)*),)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, PartialEq, prost::Message)]
        pub struct $name {
            $(#[prost($($encoding)*)] pub $field: $type,)*
        }
    )*};
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, prost::Enumeration)]
pub enum Mode {
    Unknown = 0,
    SingleNodeWriter = 1,
    SingleNodeReaderOnly = 2,
    MultiNodeReaderOnly = 3,
    MultiNodeSingleWriter = 4,
    MultiNodeMultiWriter = 5,
    SingleNodeSingleWriter = 6,
    SingleNodeMultiWriter = 7,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, prost::Enumeration)]
pub enum Unit {
    Unknown = 0,
    Bytes = 1,
    Inodes = 2,
}

// Shared by the services.
messages! {
    /// Any message of which no field is used.
    Empty {}
    /// The three services answer with lists of this one shape.
    Capabilities {
        capabilities: Vec<Capability> = (message, repeated, tag = 1),
    }
    Capability {
        service_or_rpc: Option<CapabilityType> = (message, optional, tag = 1),
        volume_expansion: Option<CapabilityType> = (message, optional, tag = 2),
    }
    CapabilityType {
        value: i32 = (int32, tag = 1),
    }
    CapacityRange {
        required_bytes: i64 = (int64, tag = 1),
        limit_bytes: i64 = (int64, tag = 2),
    }
    Topology {
        segments: BTreeMap<String, String> = (btree_map = "string, string", tag = 1),
    }
    VolumeCapability {
        block: Option<Empty> = (message, optional, tag = 1),
        mount: Option<MountVolume> = (message, optional, tag = 2),
        access_mode: Option<AccessMode> = (message, optional, tag = 3),
    }
    MountVolume {
        fs_type: String = (string, tag = 1),
        mount_flags: Vec<String> = (string, repeated, tag = 2),
    }
    AccessMode {
        mode: i32 = (enumeration = "Mode", tag = 1),
    }
}

// Identity, and registration with the kubelet.
messages! {
    GetPluginInfoResponse {
        name: String = (string, tag = 1),
        vendor_version: String = (string, tag = 2),
    }
    PluginInfo {
        plugin_type: String = (string, tag = 1),
        name: String = (string, tag = 2),
        endpoint: String = (string, tag = 3),
        supported_versions: Vec<String> = (string, repeated, tag = 4),
    }
    RegistrationStatus {
        plugin_registered: bool = (bool, tag = 1),
        error: String = (string, tag = 2),
    }
}

// Controller.
messages! {
    CreateVolumeRequest {
        name: String = (string, tag = 1),
        capacity_range: Option<CapacityRange> = (message, optional, tag = 2),
        volume_capabilities: Vec<VolumeCapability> = (message, repeated, tag = 3),
        parameters: BTreeMap<String, String> = (btree_map = "string, string", tag = 4),
        volume_content_source: Option<VolumeContentSource> = (message, optional, tag = 6),
        accessibility_requirements: Option<TopologyRequirement> = (message, optional, tag = 7),
    }
    VolumeContentSource {
        snapshot: Option<Reference> = (message, optional, tag = 1),
        volume: Option<Reference> = (message, optional, tag = 2),
    }
    /// A volume or snapshot, as a source or as the request to delete it.
    Reference {
        id: String = (string, tag = 1),
    }
    TopologyRequirement {
        requisite: Vec<Topology> = (message, repeated, tag = 1),
    }
    CreateVolumeResponse {
        volume: Option<Volume> = (message, optional, tag = 1),
    }
    Volume {
        capacity_bytes: i64 = (int64, tag = 1),
        volume_id: String = (string, tag = 2),
        content_source: Option<VolumeContentSource> = (message, optional, tag = 4),
        accessible_topology: Vec<Topology> = (message, repeated, tag = 5),
    }
    ValidateVolumeCapabilitiesRequest {
        volume_id: String = (string, tag = 1),
        volume_capabilities: Vec<VolumeCapability> = (message, repeated, tag = 3),
    }
    ValidateVolumeCapabilitiesResponse {
        confirmed: Option<Confirmed> = (message, optional, tag = 1),
        message: String = (string, tag = 2),
    }
    Confirmed {
        volume_capabilities: Vec<VolumeCapability> = (message, repeated, tag = 2),
    }
    GetCapacityRequest {
        parameters: BTreeMap<String, String> = (btree_map = "string, string", tag = 2),
        accessible_topology: Option<Topology> = (message, optional, tag = 3),
    }
    GetCapacityResponse {
        available_capacity: i64 = (int64, tag = 1),
    }
    CreateSnapshotRequest {
        source_volume_id: String = (string, tag = 1),
        name: String = (string, tag = 2),
    }
    CreateSnapshotResponse {
        snapshot: Option<Snapshot> = (message, optional, tag = 1),
    }
    Snapshot {
        size_bytes: i64 = (int64, tag = 1),
        snapshot_id: String = (string, tag = 2),
        source_volume_id: String = (string, tag = 3),
        creation_time: Option<Timestamp> = (message, optional, tag = 4),
        ready_to_use: bool = (bool, tag = 5),
    }
    Timestamp {
        seconds: i64 = (int64, tag = 1),
        nanos: i32 = (int32, tag = 2),
    }
    ControllerExpandVolumeRequest {
        volume_id: String = (string, tag = 1),
        capacity_range: Option<CapacityRange> = (message, optional, tag = 2),
    }
    ControllerExpandVolumeResponse {
        capacity_bytes: i64 = (int64, tag = 1),
        node_expansion_required: bool = (bool, tag = 2),
    }
}

// Node.
messages! {
    NodeGetInfoResponse {
        node_id: String = (string, tag = 1),
        accessible_topology: Option<Topology> = (message, optional, tag = 3),
    }
    NodeStageVolumeRequest {
        volume_id: String = (string, tag = 1),
        staging_target_path: String = (string, tag = 3),
        volume_capability: Option<VolumeCapability> = (message, optional, tag = 4),
    }
    NodePublishVolumeRequest {
        volume_id: String = (string, tag = 1),
        staging_target_path: String = (string, tag = 3),
        target_path: String = (string, tag = 4),
        volume_capability: Option<VolumeCapability> = (message, optional, tag = 5),
        readonly: bool = (bool, tag = 6),
    }
    /// The request to unstage, to unpublish, or for statistics.
    VolumeAtPath {
        volume_id: String = (string, tag = 1),
        path: String = (string, tag = 2),
    }
    NodeGetVolumeStatsResponse {
        usage: Vec<VolumeUsage> = (message, repeated, tag = 1),
        volume_condition: Option<VolumeCondition> = (message, optional, tag = 2),
    }
    VolumeUsage {
        available: i64 = (int64, tag = 1),
        total: i64 = (int64, tag = 2),
        used: i64 = (int64, tag = 3),
        unit: i32 = (enumeration = "Unit", tag = 4),
    }
    VolumeCondition {
        abnormal: bool = (bool, tag = 1),
        message: String = (string, tag = 2),
    }
    NodeExpandVolumeRequest {
        volume_id: String = (string, tag = 1),
        volume_path: String = (string, tag = 2),
        capacity_range: Option<CapacityRange> = (message, optional, tag = 3),
    }
    NodeExpandVolumeResponse {
        capacity_bytes: i64 = (int64, tag = 1),
    }
}
