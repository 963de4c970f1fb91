//! Pods that cannot be placed with a volume, or cannot attach or mount it.

use dunnage_e2e::{Scope, wait_for};
use k8s_openapi::api::storage::v1::VolumeAttachment;
use serde_json::{Value, json};

use crate::stage::{Stage, merged, object, on, only_where, pod};

/// A pod on `node` waits for its volume to be attached. Kubernetes has asked, and the test answers.
fn attaching(stage: &Stage, node: &str) -> String {
    stage.make([stage.csi_driver(true)]);
    stage.register(&stage.driver(), "unused");
    stage.bind(stage.volume(json!({})));
    stage.make([pod("first", on(node))]);
    let attachment = wait_for("the attachment", || {
        stage.cluster().list::<VolumeAttachment>("").into_iter().find(|it| it.spec.attacher == stage.driver())
    });
    format!("volumeattachment {} --subresource=status", attachment.metadata.name.unwrap())
}

fn attach_error(message: &str) -> Value {
    json!({ "status": { "attachError": { "message": message } } })
}

#[test]
fn a_pod_names_a_claim_that_is_not_there() {
    let stage = Stage::new("no-claim");
    stage.make([pod("web", json!({}))]);
    stage.finds("pod/web", "claim-missing", "no claim `data`");
}

#[test]
fn a_volume_was_made_in_a_zone_with_no_node() {
    let stage = Stage::new("zone");
    stage.make([stage.class(&stage.driver())]);
    stage.bind(stage.volume(only_where("topology.kubernetes.io/zone", "north-2")));
    stage.make([pod("web", json!({}))]);
    stage.finds("pod/web", "wrong-zone", "WaitForFirstConsumer");
}

#[test]
fn another_pod_has_an_exclusive_claim() {
    let stage = Stage::new("exclusive");
    stage.bind(stage.volume(json!({ "accessModes": ["ReadWriteOncePod"] })));
    stage.make([pod("first", on("node-a")), pod("second", json!({}))]);
    stage.finds("pod/second", "claim-exclusive", "first uses it");
}

#[test]
fn nothing_attaches_and_then_the_machine_has_no_slot() {
    let stage = Stage::new("attach");
    let attachment = attaching(&stage, "node-a");
    assert_eq!(stage.finds("pod/first", "attacher-absent", "with no error")["certainty"], "suspected");
    stage.patch(&attachment, attach_error("rpc error: code = NotFound desc = Volume \"vol-1\" not found"));
    stage.finds("pod/first", "attach-failed", "not found");
    let full =
        "rpc error: code = ResourceExhausted desc = Attachment limit exceeded for volume \"vol-1\" on node \"i-1\"";
    stage.patch(&attachment, attach_error(full));
    stage.finds("pod/first", "attach-limit", "node node-a has no slot");
}

#[test]
fn a_live_pod_on_another_node_has_the_volume() {
    let stage = Stage::new("multi");
    stage.patch(&attaching(&stage, "node-b"), json!({ "status": { "attached": true } }));
    stage.make([pod("second", on("node-a"))]);
    stage.finds("pod/second", "attached-elsewhere", "first uses it there");
}

#[test]
fn a_dead_node_has_the_volume() {
    let stage = Stage::new("dead");
    let annotations = json!({ "volumes.kubernetes.io/controller-managed-attach-detach": "true" });
    stage.make([object("v1", "Node", stage.name(), json!({ "metadata": { "annotations": annotations } }))]);
    stage.patch(&attaching(&stage, stage.name()), json!({ "status": { "attached": true } }));
    stage.make([pod("second", on("node-a"))]);
    stage.finds("pod/second", "attached-to-dead-node", "six minutes");
    stage.finds("pod/first", "node-down", stage.name());
}

#[test]
fn a_file_server_does_not_answer() {
    let stage = Stage::new("efs");
    let error = "Could not mount \"fs-1:/\" at \"/mount\": mount failed: exit status 32 Output: mount.nfs4: Connection timed out";
    stage.make([stage.csi_driver(false)]);
    stage.register(&stage.driver(), error);
    stage.bind(stage.volume(json!({})));
    stage.make([pod("web", on("node-a"))]);
    assert_eq!(stage.finds("pod/web", "server-unreachable", "firewalls")["certainty"], "suspected");
}

#[test]
fn secrets_store_lacks_a_class_and_then_a_provider() {
    let (stage, name) = (Stage::new("secrets"), "secrets-store.csi.k8s.io");
    let spec = json!({ "attachRequired": false, "volumeLifecycleModes": ["Ephemeral"] });
    stage.make([object("storage.k8s.io/v1", "CSIDriver", name, json!({ "spec": spec }))]);
    stage.register(name, "error connecting to provider \"vault\": provider not found: provider \"vault\"");
    let source = json!({ "driver": name, "readOnly": true, "volumeAttributes": { "secretProviderClass": "keys" } });
    stage.make([pod("web", merged(on("node-a"), json!({ "volumes": [{ "name": "data", "csi": source }] })))]);
    stage.finds("pod/web", "provider-class-missing", "`keys`");

    crate::setup::install_crds(stage.cluster(), "secrets-store");
    stage.make([object(
        "secrets-store.csi.x-k8s.io/v1",
        "SecretProviderClass",
        "keys",
        json!({ "spec": { "provider": "vault" } }),
    )]);
    stage.finds("pod/web", "provider-missing", "`vault`");
}

#[test]
fn the_kubelet_is_changing_every_files_group() {
    let stage = Stage::new("chown");
    stage.make([stage.csi_driver(false)]);
    stage.register(&stage.driver(), "keeps the pod waiting");
    stage.bind(stage.volume(json!({})));
    stage.make([pod("web", merged(on("node-a"), json!({ "securityContext": { "fsGroup": 2000 } })))]);
    stage.finds("pod/web", "mount-failed", "keeps the pod waiting");
    stage.warn(
        "pod web",
        "VolumePermissionChangeInProgress",
        "Setting volume ownership for data, processed 900000 files.",
    );
    stage.finds("pod/web", "slow-ownership", "OnRootMismatch");
}
