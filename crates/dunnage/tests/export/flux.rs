use dunnage_e2e::Folder;
use serde_json::json;

use crate::{config_map, dunnage, names, own_manifests, read, read_listed};

const KUSTOMIZATIONS: &str = "out/flux-kustomizations.yaml";

#[test]
fn add_ons_wait_for_one_another_and_for_their_workloads() {
    let folder = Folder::with_stack("storage", "addons: [{driver: aws-ebs, settings: {region: '${REGION}'}}]");
    folder.write(".git/HEAD", "");
    dunnage(&folder, "export flux --out out").ok().says("create configmap storage-variables --from-literal=REGION=");
    let all = read(&folder, KUSTOMIZATIONS, &[]);
    assert_eq!(names(&all), ["storage-snapshot-controller", "storage-aws-ebs"]);
    let spec = all[1]["spec"].to_json();
    assert_eq!(spec["path"], "./out/addons/aws-ebs");
    assert_eq!(spec["dependsOn"], json!([{"name": "storage-snapshot-controller"}]));
    assert_eq!(all[1]["spec"]["healthChecks"].named("ebs-csi-node").unwrap()["kind"].text(), "DaemonSet");
    assert_eq!(
        spec["postBuild"]["substituteFrom"][0],
        json!({"kind": "ConfigMap", "name": "storage-variables", "optional": false})
    );
    assert!(spec["kubeConfig"].is_null());
}

#[test]
fn a_hosted_stacks_guest_is_remote_and_comes_first() {
    let folder =
        Folder::with_stack("storage", "platform: openshift\nhosted: {namespace: guest-a}\naddons: [{driver: aws-ebs}]");
    dunnage(&folder, "export flux --out out").ok().says("must fill CLUSTER_NAME");
    let all = read(&folder, KUSTOMIZATIONS, &[("CLUSTER_NAME", "blue")]);
    assert_eq!(names(&all), ["blue-storage-aws-ebs", "blue-storage-aws-ebs-management"]);
    assert_eq!(all[0].at(&["spec", "kubeConfig", "secretRef", "name"]).text(), "blue-kubeconfig");
    assert!(all[1]["spec"]["kubeConfig"].is_null());
    assert_eq!(all[1]["spec"]["dependsOn"][0]["name"].text(), all[0].name());
}

#[test]
fn variables_pass_through_and_other_dollars_are_escaped() {
    let folder =
        own_manifests(&config_map("c", "{open: 'a-${OPEN:=d}', given: '${GIVEN}', text: '$${HOME} $$$$ $(POD)'}"));
    dunnage(&folder, "export flux --out out --var GIVEN=${x}").ok().says("OPEN (optional)");
    let data = |values| read_listed(&folder, "out/addons/own", values)[0]["data"].to_json();
    assert_eq!(data(&[]), json!({"open": "a-${OPEN:=d}", "given": "$${x}", "text": "$${HOME} $$$$ $(POD)"}));
    assert_eq!(data(&[("OPEN", "o")]), json!({"open": "a-o", "given": "${x}", "text": "${HOME} $$ $(POD)"}));
}

#[test]
fn a_script_without_values_can_be_kept_literal() {
    let folder = own_manifests(&config_map("c", "{script: 'rm -r ${DIR}/* ${A-b}'}"));
    dunnage(&folder, "export flux --out out").exits(2).says("malformed variable");
    dunnage(&folder, "export flux --out out --literal").ok().never_says("Variables left");
    assert_eq!(
        read_listed(&folder, "out/addons/own", &[("any", "")])[0]["data"]["script"].text(),
        "rm -r ${DIR}/* ${A-b}"
    );
}
