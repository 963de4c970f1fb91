//! `init` against a cluster.
#![cfg(any(feature = "sandbox", clippy))]

use dunnage_e2e::{Cluster, Folder, Scope};
use k8s_openapi::api::storage::v1::StorageClass;

#[test]
fn a_running_driver_is_written_down_and_adopted() {
    let cluster = Cluster::first();
    let theirs = Folder::with_stack(
        "theirs",
        "addons: [{driver: local-path, version: v0.0.36, namespace: disks, \
         settings: {path: /data, controllerAccount: disks, arguments: {controller: [--worker-threads=8]}}, \
         classes: [{name: disks, reclaimPolicy: Retain}]}]",
    );
    cluster.apply(&cluster.dunnage("render").dir(&theirs).ok().stdout);
    let class: StorageClass = cluster.get("disks");

    let folder = Folder::empty();
    cluster.dunnage("init").dir(&folder).ok().says("local-path v0.0.36").says("--adopt");
    let written = folder.read("dunnage.yaml");
    for line in
        ["namespace: disks", "path: /data", "controllerAccount: disks", "- --worker-threads=8", "reclaimPolicy: Retain"]
    {
        assert!(written.contains(line), "{written}");
    }
    cluster.dunnage("apply --no-wait").dir(&folder).exits(1).says("--adopt");
    cluster.dunnage("apply --no-wait --adopt").dir(&folder).ok();
    assert_eq!(cluster.get::<StorageClass>("disks").metadata.uid, class.metadata.uid);

    cluster.dunnage("init").dir(&folder).exits(1).says("dunnage.yaml already exists");
    assert_eq!(folder.read("dunnage.yaml"), written);
    cluster.dunnage("init --out other.yaml").dir(&folder).exits(1).says("already has the stack storage");
}
