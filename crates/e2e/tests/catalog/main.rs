//! Real API servers, old and new, accept what the catalog's drivers render to.
#![cfg(any(feature = "sandbox", clippy))]

use std::sync::LazyLock;

use dunnage_e2e::{Cluster, Cmd, Output, Scope, dunnage, stack};
use serde_json::{Value, json};

/// Installs all nine drivers once, and holds their objects.
static INSTALLED: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let cluster = Cluster::first();
    let stack = every_driver("", |_| String::new());
    cluster.dunnage("apply --no-wait -").stdin(stack.clone()).ok();
    render(stack)
});

fn catalog() -> Vec<Value> {
    dunnage("catalog --format json").ok().json::<Value>()["drivers"].as_array().unwrap().clone()
}

fn every_driver(site: &str, keys: impl Fn(&Value) -> String) -> String {
    let addons = catalog().into_iter().map(|driver| format!("{{driver: {}, {}}}", driver["name"], keys(&driver)));
    stack("storage", &format!("{site}\naddons: [{}]", addons.collect::<Vec<_>>().join(", ")))
}

/// Settings that switch on the parts which a one-line add-on leaves out.
fn settings(driver: &Value) -> String {
    let settings = match driver["name"].as_str().unwrap() {
        "aws-ebs" => "roleArn: 'arn:aws:iam::111122223333:role/ebs', region: eu-west-1, tags: {a: b}",
        "aws-efs" => "credentialsSecret: aws, fileSystemId: fs-01, deleteFiles: true",
        "azure-disk" => "credentials: workload-identity, credentialsSecret: azure, cloudConfigSecret: config",
        "nfs" => "server: nfs.example.com",
        "secrets-store" => "syncSecrets: true, rotation: true, tokenRequests: [vault]",
        "snapshot-controller" => "groupSnapshots: true",
        _ => "",
    };
    format!("settings: {{{settings}}}")
}

fn older_version(driver: &Value) -> String {
    format!("version: {}", driver["versions"].as_array().unwrap().last().unwrap())
}

fn variants() -> [String; 4] {
    [
        every_driver("", |_| String::new()),
        every_driver("", older_version),
        every_driver("platform: openshift", settings),
        every_driver("hosted: {namespace: default}", settings),
    ]
}

fn render(stack: String) -> Vec<Value> {
    dunnage("render --format json -").stdin(stack).ok().json::<Value>()["items"].as_array().unwrap().clone()
}

/// Has the server validate new objects in full, and store nothing. Any warning is a failure.
fn dry_run(objects: &[Value]) -> Cmd {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    let create = "create --dry-run=server --validate=strict --warnings-as-errors --output=json -f -";
    Cluster::first().kubectl(create).stdin(list.to_string())
}

fn snapshot(spec: Value) -> Value {
    json!({"apiVersion": "snapshot.storage.k8s.io/v1", "kind": "VolumeSnapshot", "metadata": {"name": "s"}, "spec": spec})
}

#[test]
fn all_nine_are_clean_under_check() {
    for stack in variants() {
        let report: Value = dunnage("check --format json -").stdin(stack).ok().json();
        let mut findings = report["findings"].as_array().unwrap().iter();
        assert!(findings.all(|finding| finding["severity"] == "note"), "{report:#}");
    }
}

#[test]
fn every_object_is_accepted_strictly() {
    LazyLock::force(&INSTALLED);
    for stack in variants() {
        let mut objects = render(stack);
        // A CRD has only one name, and was validated when it was installed.
        objects.retain(|object| object["kind"] != "CustomResourceDefinition");
        for object in &mut objects {
            object["metadata"]["name"] = format!("new-{}", object["metadata"]["name"].as_str().unwrap()).into();
        }
        dry_run(&objects).ok();
    }
}

#[test]
fn every_pod_is_admitted_to_its_namespace() {
    let workloads = INSTALLED.iter().filter(|object| object["spec"]["template"].is_object());
    let pod = |workload: &Value| json!({"apiVersion": "v1", "kind": "Pod", "metadata": workload["metadata"], "spec": workload["spec"]["template"]["spec"]});
    let pods: Vec<Value> = workloads.map(pod).collect();
    assert_eq!(pods.len(), 13);
    dry_run(&pods).ok();
}

#[test]
fn the_snapshot_api_refuses_what_its_controller_could_not_serve() {
    LazyLock::force(&INSTALLED);
    let both = json!({"source": {"persistentVolumeClaimName": "a", "volumeSnapshotContentName": "b"}});
    dry_run(&[snapshot(both)]).exits(1).says("give either");

    let namespace = Cluster::first().new_namespace("snapshots");
    namespace.apply(&snapshot(json!({"source": {"persistentVolumeClaimName": "a"}})).to_string());
    let patch = |words: &str, patch: Value| -> Output {
        namespace.kubectl("patch volumesnapshot s --type=merge").words(words).arg(format!("--patch={patch}")).run()
    };
    patch("", json!({"spec": {"source": {"persistentVolumeClaimName": "b"}}})).says("cannot change");
    assert!(patch("--subresource=status", json!({"status": {"restoreSize": "1.5Gi"}})).success());
    assert!(!patch("--subresource=status", json!({"status": {"restoreSize": "big"}})).success());
}

#[test]
fn catalog_shows_settings_and_iam_documents() {
    dunnage("catalog").ok().says("aws-ebs").says("dormant");
    dunnage("catalog nfs").ok().says("v4.12.1").says("mountPermissions").says("logLevel");
    dunnage("catalog aws-ebz").exits(2).says("did you mean `aws-ebs`?");
    dunnage("catalog nfs --iam").exits(2).says("aws-ebs, aws-efs");
    let iam: Value = dunnage("catalog aws-efs --iam --partition aws-cn -n storage").ok().json();
    assert!(iam["policy"].to_string().contains("arn:aws-cn:elasticfilesystem"));
    assert!(iam["trust"]["irsa"].to_string().contains("system:serviceaccount:storage:efs-csi-controller-sa"));
}
