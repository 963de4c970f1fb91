//! What `doctor` reads, with whose rights, and what it saves.

use dunnage_e2e::{Folder, Scope, dunnage};
use serde_json::{Value, json};

use crate::stage::{IDLE, Stage, merged, pod};

#[test]
fn a_namespaces_user_gets_what_can_be_known_and_is_told_the_rest() {
    let stage = Stage::new("tenant");
    stage.make([stage.class(&stage.driver()), stage.claim(json!({})), pod("web", json!({}))]);
    stage.warn("pvc data", "ProvisioningFailed", "rpc error: code = ResourceExhausted desc = the array is full");
    stage.finds("pod/web", "capacity-exhausted", "array");
    stage
        .kubectl("create rolebinding view --clusterrole=view")
        .arg(format!("--serviceaccount={}:default", stage.name()))
        .ok();

    let (kubeconfig, audit) = (stage.kubeconfig_of("default"), stage.cluster().audit());
    let doctor =
        |words| stage.cluster().dunnage("doctor --grace 0s").words(words).env("KUBECONFIG", &kubeconfig).exits(1);
    doctor("")
        .says("error[capacity-exhausted]")
        .says("not seen (forbidden): ")
        .says("other namespaces")
        .says("persistentvolumes");
    doctor("pod/web").says("? class").says("not visible to you").never_says("class-missing");
    assert!(audit.requests().iter().any(|request| request.user().contains(stage.name())));
    assert!(audit.writes().iter().all(|request| !request.user().contains(stage.name())));
}

#[test]
fn a_saved_record_holds_no_secret_and_gives_the_same_diagnosis() {
    let (stage, folder) = (Stage::new("save"), Folder::empty());
    let mut controller = stage.workload("Deployment", IDLE, json!({}));
    controller["spec"]["replicas"] = 0.into();
    controller["metadata"]["annotations"] = json!({ "note": "canary" });
    let container = &mut controller["spec"]["template"]["spec"]["containers"][0];
    container["args"] = json!(["--password=canary", "--api-key", "canary", "https://user:canary@array"]);
    container["env"].as_array_mut().unwrap().push(json!({ "name": "ANYTHING", "value": "canary" }));
    let mut user = pod("web", json!({}));
    user["spec"]["containers"][0]["env"] = json!([{ "name": "ANYTHING", "value": "canary" }]);
    let class = json!({ "parameters": { "password": "canary" }, "mountOptions": ["password=canary"] });
    let volume =
        stage.volume(json!({ "storageClassName": "other", "csi": { "volumeAttributes": { "key": "canary" } } }));
    stage.make([merged(stage.class(&stage.driver()), class), stage.claim(json!({})), controller, user, volume]);
    stage.warn("pvc data", "ProvisioningFailed", "mount -o password=canary failed");
    stage.finds("pod/web", "driver-stopped", "zero");

    let file = folder.join("record.json");
    let live: Value = stage.dunnage("doctor pod/web --grace 0s --format json").arg("--save").arg(&file).exits(1).json();
    let saved = folder.read("record.json");
    assert!(saved.contains("ANYTHING") && !saved.contains("canary"), "{saved}");
    let offline =
        || dunnage("doctor pod/web --grace 0s --format json --from").arg(&file).env("KUBECONFIG", "/dev/null");
    assert_eq!(offline().exits(1).json::<Value>(), live);

    folder.write("record.json", saved.replace("dunnage.dev/v1alpha1", "dunnage.dev/v9"));
    offline().exits(2).says("not a dunnage.dev/v1alpha1 DoctorRecord");
}

#[test]
fn an_object_that_is_not_there_is_no_finding() {
    let stage = Stage::new("absent");
    stage.dunnage("doctor pvc/data").exits(2).says("there is no PersistentVolumeClaim");
    stage.dunnage("doctor service/web").exits(2).says("pod, pvc, pv or volumesnapshot");
}
