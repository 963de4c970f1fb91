//! A kind at one version, and the paths at which the API server keeps it.

use std::borrow::Cow;

use dunnage_manifest::{Object, ObjectId};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Resource {
    pub group: Cow<'static, str>,
    pub version: Cow<'static, str>,
    pub kind: Cow<'static, str>,
    pub plural: Cow<'static, str>,
    pub namespaced: bool,
}

const STORAGE: &str = "storage.k8s.io";
const SNAPSHOT: &str = "snapshot.storage.k8s.io";
const RBAC: &str = "rbac.authorization.k8s.io";

/// Kinds that can be asked for without [`Discovery`](crate::Discovery).
impl Resource {
    pub const NAMESPACE: &Self = &Self::v1("", "Namespace", "namespaces", false);
    pub const NODE: &Self = &Self::v1("", "Node", "nodes", false);
    pub const POD: &Self = &Self::v1("", "Pod", "pods", true);
    pub const EVENT: &Self = &Self::v1("", "Event", "events", true);
    pub const SECRET: &Self = &Self::v1("", "Secret", "secrets", true);
    pub const CONFIG_MAP: &Self = &Self::v1("", "ConfigMap", "configmaps", true);
    pub const SERVICE: &Self = &Self::v1("", "Service", "services", true);
    pub const SERVICE_ACCOUNT: &Self = &Self::v1("", "ServiceAccount", "serviceaccounts", true);
    pub const VOLUME: &Self = &Self::v1("", "PersistentVolume", "persistentvolumes", false);
    pub const CLAIM: &Self = &Self::v1("", "PersistentVolumeClaim", "persistentvolumeclaims", true);
    pub const DEPLOYMENT: &Self = &Self::v1("apps", "Deployment", "deployments", true);
    pub const DAEMON_SET: &Self = &Self::v1("apps", "DaemonSet", "daemonsets", true);
    pub const STATEFUL_SET: &Self = &Self::v1("apps", "StatefulSet", "statefulsets", true);
    pub const LEASE: &Self = &Self::v1("coordination.k8s.io", "Lease", "leases", true);
    pub const STORAGE_CLASS: &Self = &Self::v1(STORAGE, "StorageClass", "storageclasses", false);
    pub const CSI_DRIVER: &Self = &Self::v1(STORAGE, "CSIDriver", "csidrivers", false);
    pub const CSI_NODE: &Self = &Self::v1(STORAGE, "CSINode", "csinodes", false);
    pub const ATTACHMENT: &Self = &Self::v1(STORAGE, "VolumeAttachment", "volumeattachments", false);
    pub const SNAPSHOT: &Self = &Self::v1(SNAPSHOT, "VolumeSnapshot", "volumesnapshots", true);
    pub const SNAPSHOT_CLASS: &Self = &Self::v1(SNAPSHOT, "VolumeSnapshotClass", "volumesnapshotclasses", false);
    pub const SNAPSHOT_CONTENT: &Self = &Self::v1(SNAPSHOT, "VolumeSnapshotContent", "volumesnapshotcontents", false);
    pub const ROLE: &Self = &Self::v1(RBAC, "Role", "roles", true);
    pub const ROLE_BINDING: &Self = &Self::v1(RBAC, "RoleBinding", "rolebindings", true);
    pub const CLUSTER_ROLE: &Self = &Self::v1(RBAC, "ClusterRole", "clusterroles", false);
    pub const CLUSTER_ROLE_BINDING: &Self = &Self::v1(RBAC, "ClusterRoleBinding", "clusterrolebindings", false);
    pub const CRD: &Self =
        &Self::v1("apiextensions.k8s.io", "CustomResourceDefinition", "customresourcedefinitions", false);

    pub const fn v1(group: &'static str, kind: &'static str, plural: &'static str, namespaced: bool) -> Self {
        Self {
            group: Cow::Borrowed(group),
            version: Cow::Borrowed("v1"),
            kind: Cow::Borrowed(kind),
            plural: Cow::Borrowed(plural),
            namespaced,
        }
    }

    /// The resources that a CRD serves, one for each version.
    pub fn defined_by(crd: &Object) -> impl Iterator<Item = Self> {
        let spec = &crd["spec"];
        let served = spec["versions"].items().iter().filter(|it| it["served"].as_bool() == Some(true));
        served.map(move |version| Self {
            group: spec["group"].text().to_owned().into(),
            version: version["name"].text().to_owned().into(),
            kind: spec["names"]["kind"].text().to_owned().into(),
            plural: spec["names"]["plural"].text().to_owned().into(),
            namespaced: spec["scope"].text() == "Namespaced",
        })
    }

    pub fn api_version(&self) -> String {
        match &*self.group {
            "" => self.version.to_string(),
            group => format!("{group}/{}", self.version),
        }
    }

    /// Whether the object is of this kind, at any version.
    pub fn holds(&self, id: &ObjectId) -> bool {
        id.kind == self.kind && id.group == self.group
    }

    pub fn id(&self, namespace: Option<&str>, name: &str) -> ObjectId {
        ObjectId::new(&self.group, &self.kind, namespace.filter(|_| self.namespaced), name)
    }

    /// Without a namespace, the collection spans them all.
    pub(crate) fn collection_path(&self, namespace: Option<&str>) -> String {
        let root = match &*self.group {
            "" => format!("/api/{}", escape(&self.version)),
            group => format!("/apis/{}/{}", escape(group), escape(&self.version)),
        };
        match namespace.filter(|_| self.namespaced) {
            Some(namespace) => {
                format!("{root}/namespaces/{}/{}", escape(namespace), escape(&self.plural))
            }
            None => format!("{root}/{}", escape(&self.plural)),
        }
    }

    pub(crate) fn path(&self, namespace: Option<&str>, name: &str) -> String {
        format!("{}/{}", self.collection_path(namespace), escape(name))
    }
}

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// One segment of a path. Text that would change the path's shape becomes a name that no object has.
fn escape(segment: &str) -> String {
    let is_structure = matches!(segment, "" | "." | "..") || segment.contains('/');
    escape_value(if is_structure { "%" } else { segment })
}

pub(crate) fn escape_value(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_place_in_the_path() {
        let path = |name| Resource::SECRET.path(Some("a"), name);
        assert_eq!(path("x?dryRun=All"), "/api/v1/namespaces/a/secrets/x%3FdryRun%3DAll");
        for name in ["", "..", "../../b/secrets/x"] {
            assert_eq!(path(name), "/api/v1/namespaces/a/secrets/%25");
        }
    }
}
