//! The kinds that rules ask for.

use dunnage_manifest::Object;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind<'a> {
    pub group: &'a str,
    pub name: &'a str,
}

impl<'a> Kind<'a> {
    pub const fn new(group: &'a str, name: &'a str) -> Self {
        Self { group, name }
    }

    pub fn of(object: &'a Object) -> Self {
        Self::new(object.group(), object.kind())
    }

    pub fn describes(self, object: &Object) -> bool {
        object.is(self.group, self.name)
    }
}

const RBAC: &str = "rbac.authorization.k8s.io";
const STORAGE: &str = "storage.k8s.io";

pub const ACCOUNT: Kind = Kind::new("", "ServiceAccount");
pub const CLUSTER_ROLE: Kind = Kind::new(RBAC, "ClusterRole");
pub const CLUSTER_ROLE_BINDING: Kind = Kind::new(RBAC, "ClusterRoleBinding");
pub const CONFIG_MAP: Kind = Kind::new("", "ConfigMap");
pub const CRD: Kind = Kind::new("apiextensions.k8s.io", "CustomResourceDefinition");
pub const CSI_DRIVER: Kind = Kind::new(STORAGE, "CSIDriver");
pub const NAMESPACE: Kind = Kind::new("", "Namespace");
pub const PRIORITY_CLASS: Kind = Kind::new("scheduling.k8s.io", "PriorityClass");
pub const RESOURCE_SET: Kind = Kind::new("addons.cluster.x-k8s.io", "ClusterResourceSet");
pub const ROLE: Kind = Kind::new(RBAC, "Role");
pub const ROLE_BINDING: Kind = Kind::new(RBAC, "RoleBinding");
pub const SECRET: Kind = Kind::new("", "Secret");
pub const SERVICE: Kind = Kind::new("", "Service");
pub const SNAPSHOT_CLASS: Kind = Kind::new("snapshot.storage.k8s.io", "VolumeSnapshotClass");
pub const STORAGE_CLASS: Kind = Kind::new(STORAGE, "StorageClass");
