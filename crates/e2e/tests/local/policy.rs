//! What one node's token may write, tried as dry runs.

use dunnage_e2e::{Cmd, Scope, kubectl, wait_until};
use serde_json::{Value, json};

use crate::snapshots::snapshot;
use crate::storage::*;

const DENIED: &str = "ValidatingAdmissionPolicy 'dunnage-local'";

/// Runs kubectl with a token like the one in node-a's driver.
struct NodeA<'a> {
    test: &'a Test,
    token: String,
}

impl<'a> NodeA<'a> {
    fn new(test: &'a Test) -> Self {
        let pod = driver_on(test.cluster(), "node-a").metadata.name.unwrap();
        let request =
            kubectl("-n dunnage-local create token dunnage-local --bound-object-kind=Pod --bound-object-name");
        Self { test, token: request.arg(pod).ok().stdout.trim().into() }
    }

    fn kubectl(&self, words: &str) -> Cmd {
        self.test.kubectl(words).args(["--token", &self.token])
    }

    fn run(&self, words: &str) -> Cmd {
        self.kubectl(words).arg("--dry-run=server")
    }

    fn patch(&self, what: &str, patch: &Value) -> Cmd {
        self.run("patch --type=merge").words(what).arg("-p").arg(patch.to_string())
    }

    fn create(&self, object: &Value) -> Cmd {
        self.run("create -f -").stdin(object.to_string())
    }
}

#[test]
fn a_node_writes_only_its_own_volumes() {
    let test = Test::new("policy");
    let node = NodeA::new(&test);
    let [own, other] = [("node-a", "own"), ("node-b", "other")].map(|(node, name)| {
        test.create(&claim_on(node, name, "8Mi", json!({})));
        test.bound(name)
    });
    node.run("delete pv").arg(&own).ok();
    node.run("delete pv").arg(&other).exits(1).says(DENIED);
    node.patch(&format!("pv {other}"), &json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}}))
        .exits(1)
        .says(DENIED);
    node.patch(&format!("pv {own}"), &json!({"spec": {"claimRef": {"name": "other"}}})).exits(1).says(DENIED);

    let spec = &test.json(&format!("pv {own}"))["spec"];
    let volume = |change| {
        json!({
            "apiVersion": "v1",
            "kind": "PersistentVolume",
            "metadata": {"name": "new"},
            "spec": merged(spec.clone(), change),
        })
    };
    node.create(&volume(json!({}))).ok();
    for change in [
        json!({"csi": null, "hostPath": {"path": "/"}}),
        json!({"csi": {"driver": "ebs.csi.aws.com"}}),
        json!({"csi": {"volumeHandle": format!("{other}@node-b")}}),
        json!({"csi": {"nodePublishSecretRef": {"namespace": "kube-system", "name": "secret"}}}),
        json!({"nodeAffinity": null}),
        json!({"nodeAffinity": test.json(&format!("pv {other}"))["spec"]["nodeAffinity"]}),
    ] {
        node.create(&volume(change)).exits(1).says(DENIED);
    }

    let capacity = |on: &str| {
        let object = json!({
            "apiVersion": "storage.k8s.io/v1", "kind": "CSIStorageCapacity", "metadata": {"name": "new"},
            "storageClassName": "local", "capacity": "1Pi", "nodeTopology": {"matchLabels": {NODE_LABEL: on}},
        });
        node.create(&object).arg("--namespace=dunnage-local")
    };
    capacity("node-a").ok();
    capacity("node-b").exits(1).says(DENIED);
}

#[test]
fn a_node_writes_only_its_own_claims_and_snapshots() {
    let test = Test::new("policy");
    let node = NodeA::new(&test);
    test.create(&claim("foreign", "8Mi", json!({"storageClassName": "none"})));
    for (on, name) in [("node-a", "own"), ("node-b", "other")] {
        test.create(&claim_on(on, name, "8Mi", json!({})));
        snapshot(&test, name, json!({"volumeHandle": test.handle(name)}), "Delete");
    }

    // kubectl reads what it patches, which the driver has no need to.
    test.kubectl("create role read --verb=get --resource=persistentvolumeclaims/status").ok();
    test.kubectl("create rolebinding read --role=read --serviceaccount=dunnage-local:dunnage-local").ok();
    wait_until("the role to count", || node.kubectl("get pvc own --subresource=status").run().success());
    let resized = json!({"status": {"capacity": {"storage": "1Pi"}}});
    let given_back = json!({"metadata": {"annotations": {SELECTED_NODE: null}}});
    let unguarded = json!({"metadata": {"finalizers": null}});
    let content = |name| format!("volumesnapshotcontent {}-{name}", test.name());
    for (own, other, patch) in [
        ("pvc own --subresource=status".into(), "pvc other --subresource=status".into(), &resized),
        ("pvc own".into(), "pvc other".into(), &given_back),
        (content("own"), content("other"), &unguarded),
    ] {
        node.patch(&own, patch).ok();
        node.patch(&other, patch).exits(1).says(DENIED);
    }
    for (what, patch) in [
        ("pvc foreign".into(), json!({"metadata": {"labels": {NODE_LABEL: "node-a"}}})),
        ("pvc other".into(), json!({"metadata": {"labels": {NODE_LABEL: "node-a"}}})),
        ("pvc own".into(), json!({"metadata": {"labels": {"team": "mine"}}})),
        ("pvc own".into(), json!({"spec": {"resources": {"requests": {"storage": "1Gi"}}}})),
        ("pvc own".into(), unguarded),
        (content("own"), json!({"spec": {"deletionPolicy": "Retain"}})),
    ] {
        node.patch(&what, &patch).exits(1).says(DENIED);
    }
}
