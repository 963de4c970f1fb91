//! Faults that no pod need be waiting on.

use dunnage_e2e::Scope;
use serde_json::json;

use crate::setup::LOCAL;
use crate::stage::{Stage, merged, object};

const DEFAULT: &str = "storageclass.kubernetes.io/is-default-class";

/// No other test leaves its class to the default.
#[test]
fn there_is_no_default_class_and_then_there_are_two() {
    let stage = Stage::new("default");
    stage.kubectl("annotate --overwrite storageclass local").arg(format!("{DEFAULT}=false")).ok();
    stage.make([stage.claim(json!({ "storageClassName": null }))]);
    stage.finds("pvc/data", "no-default-class", "names no class");

    stage.kubectl("delete pvc data").ok();
    stage.kubectl("annotate --overwrite storageclass local").arg(format!("{DEFAULT}=true")).ok();
    let second =
        json!({ "metadata": { "annotations": { DEFAULT: "true" } }, "volumeBindingMode": "WaitForFirstConsumer" });
    stage.make([merged(stage.class(LOCAL), second)]);
    stage.finds_in_cluster("several-defaults", &format!("new claims get `{}`", stage.name()));
}

#[test]
fn nothing_deletes_a_released_volume() {
    let stage = Stage::new("undeleted");
    stage.bind(stage.volume(json!({ "persistentVolumeReclaimPolicy": "Delete" })));
    stage.kubectl("delete pvc data").ok();
    stage.finds_in_cluster("deletion-stuck", "no workload of that driver");
}

#[test]
fn an_attachment_has_outlived_its_node() {
    let stage = Stage::new("orphan");
    let spec =
        json!({ "attacher": stage.driver(), "nodeName": "node-z", "source": { "persistentVolumeName": stage.name() } });
    stage.make([object("storage.k8s.io/v1", "VolumeAttachment", stage.name(), json!({ "spec": spec }))]);
    stage.finds_in_cluster("attachment-orphaned", "node node-z does not exist");
}
