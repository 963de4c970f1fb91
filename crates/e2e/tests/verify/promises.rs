//! Promises, kept and broken.

use std::sync::Arc;

use dunnage_e2e::{Scope, unique};
use serde_json::json;

use crate::mock::plugin::Plugin;
use crate::mock::{Flaw, Mock};
use crate::setup::{LOCAL, apply_all, cluster};
use crate::{Report, is_clean, namespace, verify};

#[test]
fn the_built_in_driver_keeps_its_promises() {
    let namespace = namespace("local");
    Report::of(namespace.dunnage("verify local --format json"), 0)
        .is("passed: claim write read mount remount fs-group read-only size block expand clone delete; \
             skipped: read-write-many snapshot")
        .says("claim", "8Mi")
        .says("size", "No space left on device")
        .says("read-write-many", "does not offer");
    assert!(is_clean(&namespace));
}

#[test]
fn a_folder_driver_shares_and_snapshots_but_promises_no_size() {
    let (namespace, driver) = (namespace("folders"), Mock::start(cluster(), &[]));
    Report::of(verify(&namespace, &driver.name, ""), 0)
        .is("passed: claim write read mount remount fs-group read-only read-write-many expand snapshot clone delete; \
             skipped: size block")
        .says("size", "not enforced, nor promised");
    assert!(is_clean(&namespace));
}

#[test]
fn each_broken_promise_fails_its_own_proof() {
    use Flaw::*;
    let flaws = [
        // Looked at, written, read, read-only, overfilled, remounted.
        ScramblesAtMount(6),
        IgnoresFsGroup,
        StaleWhenReadOnly,
        IgnoresSize,
        BlankDevices,
        SharesNothing,
        ScramblesOnGrowth,
        CopiesAreAliases,
    ];
    let (namespace, driver) = (namespace("broken"), Mock::start(cluster(), &flaws));
    let report = Report::of(verify(&namespace, &driver.name, ""), 1);
    report
        .is("failed: remount fs-group read-only size block read-write-many expand snapshot clone; \
             passed: claim write read mount delete")
        .says("fs-group", "not to fsGroup")
        .says("size", "a volume of 8Mi took 11 MiB")
        .says("read-write-many", "No such file");
    for proof in ["remount", "read-only", "block", "expand", "snapshot", "clone"] {
        report.says(proof, "differs from what was written");
    }
    assert!(is_clean(&namespace));
}

#[test]
fn a_second_read_that_differs_fails_in_junit_too() {
    let (namespace, driver) = (namespace("differs"), Mock::start(cluster(), &[Flaw::ScramblesAtMount(3)]));
    let output = namespace.dunnage("verify --quick --format junit").arg(&driver.name).exits(1);
    output.says(r#"tests="5" failures="1" skipped="0""#).says(r#"<failure message="the data read on"#);
    assert!(output.stderr.contains("read failed"), "{output}");
    assert!(is_clean(&namespace));
}

#[test]
fn a_mount_that_never_reaches_the_pod_fails() {
    let (namespace, driver) = (namespace("bare"), Mock::start(cluster(), &[Flaw::MountsNothing]));
    Report::of(verify(&namespace, &driver.name, ""), 1)
        .is("failed: claim; skipped: delete")
        .says("claim", "mount did not reach the pod")
        .says("delete", "no pod could see whether it holds data");
}

#[test]
fn a_volume_that_is_not_reclaimed_fails_and_is_named() {
    let (namespace, driver) = (namespace("undying"), Mock::start(cluster(), &[Flaw::NeverDeletes]));
    let report = Report::of(verify(&namespace, &driver.name, "--quick --timeout 40s"), 1);
    report.is("failed: delete; passed: claim write read mount");
    assert_eq!(report.proof("delete")["diagnosis"][0]["rule"], "deletion-stuck");
    assert!(report.0["left"].as_array().unwrap().iter().any(|left| left["disk"].is_string()), "{:#}", report.0);
}

#[test]
fn a_class_that_nothing_serves_fails_with_a_diagnosis() {
    let (namespace, class) = (namespace("unserved"), unique("unserved"));
    namespace.apply(&format!(
        "{{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {{name: {class}}}, provisioner: example.com/nobody}}"
    ));
    let output = namespace.dunnage("verify --timeout 5s").arg(&class).exits(1);
    output.says("claim failed: waited 5 s for the claim to be bound").says("error[driver-absent]");
    assert!(is_clean(&namespace));
}

#[test]
fn a_retained_volume_goes_too_on_each_node_that_the_class_allows() {
    let (namespace, class) = (namespace("retain"), unique("retain"));
    let only_b = json!([{ "matchLabelExpressions": [{ "key": "kubernetes.io/hostname", "values": ["node-b"] }] }]);
    apply_all(
        &namespace,
        vec![json!({
            "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": { "name": class },
            "provisioner": LOCAL, "reclaimPolicy": "Retain", "volumeBindingMode": "WaitForFirstConsumer",
            "allowedTopologies": only_b,
        })],
    );
    Report::of(verify(&namespace, &class, "--quick --each-node"), 0)
        .is("passed: claim write read mount delete; skipped: claim")
        .says("claim", "allowedTopologies")
        .says("write", "on node-b");
    assert!(is_clean(&namespace));
}

#[test]
fn secrets_are_counted_and_never_shown() {
    let (namespace, name) = (namespace("secrets"), "secrets-store.csi.k8s.io");
    let spec = json!({ "attachRequired": false, "volumeLifecycleModes": ["Ephemeral"] });
    let driver =
        json!({ "apiVersion": "storage.k8s.io/v1", "kind": "CSIDriver", "metadata": { "name": name }, "spec": spec });
    apply_all(&namespace, vec![driver]);
    for node in cluster().nodes() {
        let mut script = r#"mkdir -p "$target"; mount -t tmpfs none "$target""#.to_owned();
        if node.name() == "node-a" {
            script +=
                r#"; mkdir "$target/..data"; echo hunter2 > "$target/..data/key"; ln -s ..data/key "$target/key""#;
        }
        let publish = Arc::new(move |_: &str, _: &_| Ok(script.clone()));
        Plugin { name: name.into(), node, takes_fs_group: false, publish }.start(cluster());
    }
    let output = namespace.dunnage("verify --secret-provider-class vault --each-node").exits(1);
    output
        .says("1 file, on tmpfs")
        .says("vault on node-b: secrets failed: the mount holds no files")
        .never_says("hunter2");
    assert!(is_clean(&namespace));
}
