//! What a pod gets.

use dunnage_e2e::{Scope, wait_until};
use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use serde_json::json;

use crate::storage::*;

fn mebibytes(test: &Test, pod: &str) -> u64 {
    test.sh(pod, "df -m /data | awk 'END {print $2}'").parse().unwrap()
}

fn grow(test: &Test, size: &str) {
    test.patch("pvc data", json!({"spec": {"resources": {"requests": {"storage": size}}}}));
}

fn has_capacity(claim: &PersistentVolumeClaim, size: &str) -> bool {
    claim.status.as_ref().and_then(|status| status.capacity.as_ref()).is_some_and(|has| has["storage"].0 == size)
}

fn condition(claim: &PersistentVolumeClaim, name: &str) -> Option<String> {
    claim.status.as_ref()?.conditions.as_ref()?.iter().find(|condition| condition.type_ == name)?.message.clone()
}

#[test]
fn a_claim_holds_its_size_and_brings_its_pod_back_to_its_node() {
    let test = Test::new("basics");
    test.create(&claim("data", "64Mi", json!({})));
    assert_eq!(test.start(&pod("writer", "data", preferring("node-b"))), "node-b");
    test.exec("writer", "dd if=/dev/zero of=/data/big bs=1M count=200").exits(1).says("No space left");
    assert_eq!(test.sh("writer", "rm /data/big; echo kept > /data/file; stat -c %g /data/file"), "2000");
    test.stop("writer");

    let volumes = json!({
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data", "readOnly": true}}],
    });
    assert_eq!(test.start(&pod("reader", "data", merged(preferring("node-a"), volumes))), "node-b");
    assert_eq!(test.sh("reader", "cat /data/file"), "kept");
    test.exec("reader", "touch /data/file").exits(1).says("Read-only");

    let volume = test.bound("data");
    test.kubectl("delete pod/reader pvc/data").ok();
    test.wait_gone::<PersistentVolume>(&volume);
    assert!(!test.has("node-b", &format!("volumes/{volume}")));
}

#[test]
fn ext4_grows_at_once_or_says_that_it_will_at_its_next_mount() {
    let test = Test::new("ext4");
    test.create(&claim("data", "32Mi", json!({"accessModes": ["ReadWriteOncePod"]})));
    let node = test.start(&pod("first", "data", json!({})));
    test.sh("first", "echo kept > /data/file");
    grow(&test, "128Mi");
    let claim = test
        .wait("data", |claim| has_capacity(claim, "128Mi") || condition(claim, "FileSystemResizePending").is_some());
    if let Some(message) = condition(&claim, "FileSystemResizePending") {
        assert!(message.contains("grows to 128Mi at its next mount") && has_capacity(&claim, "32Mi"), "{message}");
    }
    test.stop("first");
    let (node, volume) = (test.cluster().node(&node), test.bound("data"));
    wait_until("the volume to detach", || !node.sh("cat /sys/block/loop*/loop/backing_file").run().contains(&volume));

    test.start(&pod("second", "data", json!({})));
    test.wait("data", |claim| has_capacity(claim, "128Mi") && condition(claim, "FileSystemResizePending").is_none());
    assert!(mebibytes(&test, "second") > 100 && test.sh("second", "cat /data/file") == "kept");
}

#[test]
fn xfs_in_another_pool_grows_under_its_pod_or_says_why_not() {
    let test = Test::new("xfs");
    test.create(&claim("data", "1Mi", json!({"storageClassName": "xfs"})));
    let node = test.start(&pod("user", "data", json!({})));
    test.exec("user", "grep ' /data ' /proc/mounts").ok().says("xfs rw,noatime");
    assert!(test.cluster().node(&node).path("/mnt/spare/volumes").join(test.bound("data")).exists());
    assert!(has_capacity(&test.get("data"), "300Mi"));

    grow(&test, "600Mi");
    test.wait("data", |claim| has_capacity(claim, "600Mi"));
    assert!(mebibytes(&test, "user") > 500);

    grow(&test, "1Ti");
    test.wait("data", |claim| {
        condition(claim, "ControllerResizeError").is_some_and(|why| why.contains("not 1047976Mi"))
    });
    grow(&test, "700Mi");
    test.wait("data", |claim| has_capacity(claim, "700Mi") && condition(claim, "ControllerResizeError").is_none());
}

#[test]
fn a_raw_device_keeps_its_data_grows_and_is_deleted() {
    let test = Test::new("block");
    test.create(&claim("data", "16Mi", json!({"volumeMode": "Block"})));
    test.start(&pod("first", "data", raw()));
    test.sh("first", "echo kept | dd of=/dev/data conv=fsync");
    grow(&test, "48Mi");
    test.wait("data", |claim| has_capacity(claim, "48Mi"));
    assert_eq!(test.sh("first", "blockdev --getsize64 /dev/data"), (48 << 20).to_string());
    test.stop("first");

    test.start(&pod("second", "data", raw()));
    assert_eq!(test.sh("second", "head -n1 /dev/data"), "kept");
    let volume = test.bound("data");
    test.kubectl("delete pod/second pvc/data").ok();
    test.wait_gone::<PersistentVolume>(&volume);
}

#[test]
fn an_ephemeral_volume_is_measured_and_goes_with_its_pod() {
    let test = Test::new("ephemeral");
    let template = json!({"spec": claim("", "16Mi", json!({}))["spec"]});
    let node = test.start(&pod(
        "job",
        "",
        json!({"volumes": [{"name": "data", "ephemeral": {"volumeClaimTemplate": template}}]}),
    ));
    let (volume, api) = (test.bound("job-data"), test.cluster().api());

    let driver = driver_on(test.cluster(), &node).metadata.name.unwrap();
    let metrics =
        api.text(&format!("/api/v1/namespaces/dunnage-local/pods/{driver}:9810/proxy/metrics")).unwrap().unwrap();
    let labels = format!(r#"{{pool="default",volume="{volume}",claim_namespace="{}",claim="job-data"}}"#, test.name());
    for (name, value) in [("size_bytes", 16 << 20), ("healthy", 1), ("direct_io", 1), ("inodes_used", 11)] {
        assert!(metrics.contains(&format!("dunnage_local_volume_{name}{labels} {value}\n")), "{name} in {metrics}");
    }
    assert!(metrics.contains(r#"dunnage_local_operation_duration_seconds_count{operation="stage",result="success"}"#));

    // A container may trim, whatever the mount options, so the device itself has to refuse.
    let device = test.sh("job", "awk '$2 == \"/data\" {print substr($1, 6)}' /proc/mounts");
    assert_eq!(test.sh("job", &format!("cat /sys/block/{device}/queue/discard_max_bytes")), "0");

    test.stop("job");
    test.wait_gone::<PersistentVolume>(&volume);
}

#[test]
fn the_full_proof_passes_on_each_node() {
    let test = Test::new("proof");
    test.cluster().dunnage("verify --each-node local xfs").ok().says("node-a").says("node-b");
}
