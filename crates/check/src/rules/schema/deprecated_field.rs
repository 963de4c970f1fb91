use dunnage_manifest::{KubernetesVersion, Node, Object};

use crate::model::{Set, is_known};
use crate::schema::NEWEST;
use crate::sink::{Sink, key};
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "deprecated-field",
    about: "A pod uses `serviceAccount`, or a volume or class relies on a plugin that Kubernetes has \
            removed from its own code. Where no CSI driver takes over, that is an error.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
-  serviceAccount: default
+  serviceAccountName: default
   containers: [{name: driver, image: example.com/driver:v1}]
",
    check,
};

/// A plugin's volume field, its provisioner, the version that dropped it, and what to use instead.
const REMOVED_PLUGINS: [(&str, &str, u16, &str); 7] = [
    ("cephfs", "kubernetes.io/cephfs", 31, "the cephfs.csi.ceph.com driver"),
    ("flocker", "kubernetes.io/flocker", 25, "a CSI driver"),
    ("glusterfs", "kubernetes.io/glusterfs", 26, "a CSI driver"),
    ("quobyte", "kubernetes.io/quobyte", 25, "the csi.quobyte.com driver"),
    ("rbd", "kubernetes.io/rbd", 31, "the rbd.csi.ceph.com driver"),
    ("scaleIO", "kubernetes.io/scaleio", 22, "a CSI driver"),
    ("storageos", "kubernetes.io/storageos", 25, "a CSI driver"),
];

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let version = set.kubernetes().unwrap_or(NEWEST);
    for workload in &set.workloads {
        let (old, new) = (&workload.spec["serviceAccount"], &workload.spec["serviceAccountName"]);
        let (object, at) = (workload.object, key(workload.spec, "serviceAccount"));
        // The API server writes both, so a saved object has the two alike.
        if !old.text().is_empty() && new.is_null() {
            let help = format!("write `serviceAccountName: {}`", old.text());
            out.warning(object, at, "`serviceAccount` is deprecated", &help);
        } else if !old.text().is_empty() && old != new && is_known(old.text()) {
            out.warning(object, at, "`serviceAccount` is ignored beside `serviceAccountName`", "remove it");
        }
        workload.spec["volumes"].items().iter().for_each(|volume| plugins(out, object, volume, version));
    }
    for object in &set.objects {
        match object.kind() {
            "PersistentVolume" => plugins(out, object, &object["spec"], version),
            "StorageClass" => plugins(out, object, object, version),
            _ => {}
        }
    }
}

fn plugins(out: &mut Sink<'_>, object: &Object, node: &Node, version: KubernetesVersion) {
    for (field, provisioner, minor, instead) in REMOVED_PLUGINS {
        let class = node.entry("provisioner").filter(|entry| entry.value.text() == provisioner);
        if let Some(entry) = node.entry(field).or(class) {
            let removed = KubernetesVersion::v1(minor);
            let message = format!("Kubernetes has no `{field}` plugin from {removed} on");
            out.add(Severity::error_if(removed <= version), object, entry, &message, &format!("use {instead}"));
        }
    }
}
