//! Claims that cannot be served as they stand.

use dunnage_e2e::{Scope, wait_until};
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Pod};
use k8s_openapi::api::storage::v1::CSIStorageCapacity;
use serde_json::json;

use crate::storage::*;

#[test]
fn each_refusal_names_its_cause() {
    let test = Test::new("refusals");
    let class = |name, fields| json!({"storageClassName": test.class(name, fields)});
    let source = json!({"kind": "PersistentVolumeClaim", "name": "absent"});
    let cases = [
        ("shared", json!({"accessModes": ["ReadWriteMany"]}), "access mode ReadWriteMany spans nodes"),
        ("selector", json!({"selector": {"matchLabels": {"a": "b"}}}), "remove the selector"),
        ("limit", json!({"resources": {"limits": {"storage": "1Mi"}}}), "over its limit of 1Mi"),
        ("source", json!({"dataSource": source}), "PersistentVolumeClaim absent, which does not exist"),
        ("typo", class("typo", json!({"parameters": {"pol": "x"}})), r#"unknown class parameter "pol""#),
        ("pool", class("pool", json!({"parameters": {"pool": "../x"}})), r#"no pool named "../x""#),
    ];
    for (name, spec, _) in &cases {
        test.create(&claim_on("node-a", name, "1Mi", spec.clone()));
    }
    test.create(&claim("eager", "1Mi", class("eager", json!({"volumeBindingMode": "Immediate"}))));
    test.told("eager", "ProvisioningFailed", "set volumeBindingMode: WaitForFirstConsumer");
    for (name, _, text) in cases {
        test.told(name, "ProvisioningFailed", text);
    }
    test.kubectl("delete pvc --all").ok();
}

#[test]
fn a_claim_that_does_not_fit_goes_back_to_the_scheduler_which_knows_the_capacity() {
    let test = Test::new("full");
    test.create(&claim_on("node-b", "huge", "1Ti", json!({})));
    test.told("huge", "ProvisioningFailed", "not 1Ti, after a reserve of");
    test.wait("huge", |claim: &PersistentVolumeClaim| {
        !claim.metadata.annotations.as_ref().unwrap().contains_key(SELECTED_NODE)
    });

    test.create(&pod("waiting", "huge", json!({})));
    test.wait("waiting", |pod: &Pod| {
        format!("{:?}", pod.status).contains("2 node(s) did not have enough free storage")
    });
}

#[test]
fn capacity_follows_classes() {
    let test = Test::new("capacity");
    let class = test.class("passing", json!({}));
    let published = || {
        let all: Vec<CSIStorageCapacity> = test.cluster().list("");
        all.iter().filter(|capacity| capacity.storage_class_name == class).count()
    };
    wait_until("each node to publish", || published() == 2);
    test.kubectl("delete storageclass").arg(&class).ok();
    wait_until("each node to withdraw", || published() == 0);
}
