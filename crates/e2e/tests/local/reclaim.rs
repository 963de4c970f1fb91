//! When data goes, and when it stays.

use std::fs;

use dunnage_e2e::{Scope, wait_until};
use k8s_openapi::api::core::v1::PersistentVolume;
use serde_json::json;

use crate::storage::*;

#[test]
fn a_retained_volume_is_reported_kept_and_can_be_taken_up_again() {
    let test = Test::new("retain");
    let class = test.class("keep", json!({"reclaimPolicy": "Retain"}));
    test.create(&claim_on("node-a", "old", "8Mi", json!({"storageClassName": class})));
    test.start(&pod("writer", "old", json!({})));
    test.sh("writer", "echo kept > /data/file");
    let name = test.bound("old");
    let volume = test.json(&format!("pv {name}"));
    test.kubectl("delete pod/writer pvc/old").arg(format!("pv/{name}")).ok();
    test.told("node-a", "OrphanedVolume", &name);

    // As the manual says to.
    let metadata = json!({"name": name, "labels": {NODE_LABEL: "node-a"}});
    let spec =
        merged(volume["spec"].clone(), json!({"claimRef": {"name": "new", "uid": null, "resourceVersion": null}}));
    test.create(&json!({
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": metadata,
        "spec": spec,
    }));
    let annotations = json!({"metadata": {"annotations": {"volume.kubernetes.io/storage-provisioner": DRIVER}}});
    test.create(&merged(claim("new", "8Mi", json!({"storageClassName": class, "volumeName": name})), annotations));
    test.bound("new");
    test.patch("pvc new", json!({"spec": {"resources": {"requests": {"storage": "16Mi"}}}}));
    test.told("new", "FileSystemResizeRequired", "16Mi");
    test.start(&pod("reader", "new", json!({})));
    assert_eq!(test.sh("reader", "cat /data/file"), "kept");
}

#[test]
fn deleting_the_volume_before_its_claim_waits_and_leaks_nothing() {
    let test = Test::new("order");
    test.create(&claim_on("node-a", "data", "8Mi", json!({})));
    let name = test.bound("data");
    let folder = format!("volumes/{name}");
    test.kubectl("delete --wait=false pv").arg(&name).ok();
    // Growth is seen by the same driver after the deletion is.
    test.patch("pvc data", json!({"spec": {"resources": {"requests": {"storage": "16Mi"}}}}));
    test.told("data", "FileSystemResizeRequired", "16Mi");
    assert!(test.has("node-a", &folder));
    test.kubectl("delete pvc data").ok();
    test.wait_gone::<PersistentVolume>(&name);
    assert!(!test.has("node-a", &folder));
}

#[test]
fn a_volume_that_never_got_its_persistent_volume_is_removed_and_a_damaged_one_reported() {
    let test = Test::new("sweep");
    for name in ["damaged", "passing"] {
        test.create(&claim_on("node-b", name, "8Mi", json!({})));
    }
    let volumes = test.cluster().node("node-b").path(POOL).join("volumes");
    let damaged = volumes.join(test.bound("damaged"));
    fs::write(damaged.join("disk.img"), "").unwrap();

    // What a driver leaves when it is killed just before it writes the PersistentVolume.
    let draft = volumes.with_file_name("draft");
    fs::create_dir(&draft).unwrap();
    fs::write(draft.join("pending"), "")
        .and_then(|()| fs::copy(damaged.join("meta.json"), draft.join("meta.json")))
        .unwrap();
    fs::rename(draft, volumes.join("pvc-abandoned")).unwrap();

    // A deletion brings the next round forward.
    test.bound("passing");
    test.kubectl("delete pvc passing").ok();
    test.told("damaged", "VolumeConditionAbnormal", "has been cut short");
    wait_until("the abandoned volume to go", || !volumes.join("pvc-abandoned").exists());
    test.kubectl("delete pvc damaged").ok();
}
