//! Short ways to stage a fault, and to ask for its diagnosis.

use std::sync::{Arc, Once};

use dunnage_e2e::{Cmd, Namespace, PATIENCE, Scope, poll};
use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use serde_json::{Value, json};
use tonic::Status;

use crate::plugin::Plugin;
use crate::setup::{apply_all, cluster, warning};

/// A namespace. Its name also names the test's class, volume and driver.
pub struct Stage(Namespace);

impl std::ops::Deref for Stage {
    type Target = Namespace;

    fn deref(&self) -> &Namespace {
        &self.0
    }
}

impl Stage {
    /// Nothing is broken until the healthy cluster has been seen to give no findings.
    pub fn new(prefix: &str) -> Self {
        static HEALTHY: Once = Once::new();
        HEALTHY.call_once(crate::healthy::gives_no_findings);
        Self::unchecked(prefix)
    }

    pub fn unchecked(prefix: &str) -> Self {
        Self(cluster().new_namespace(prefix))
    }

    pub fn driver(&self) -> String {
        format!("{}.example.com", self.name())
    }

    #[track_caller]
    pub fn make(&self, objects: impl IntoIterator<Item = Value>) {
        apply_all(&self.0, objects.into_iter().collect());
    }

    pub fn class(&self, provisioner: &str) -> Value {
        object("storage.k8s.io/v1", "StorageClass", self.name(), json!({ "provisioner": provisioner }))
    }

    /// The claim `data`, of the test's own class.
    pub fn claim(&self, more: Value) -> Value {
        let spec = json!({
            "storageClassName": self.name(),
            "accessModes": ["ReadWriteOnce"],
            "resources": { "requests": { "storage": "8Mi" } },
        });
        object("v1", "PersistentVolumeClaim", "data", json!({ "spec": merged(spec, more) }))
    }

    /// A CSI volume that suits that claim.
    pub fn volume(&self, more: Value) -> Value {
        let spec = json!({
            "storageClassName": self.name(),
            "accessModes": ["ReadWriteOnce"],
            "capacity": { "storage": "8Mi" },
            "csi": { "driver": self.driver(), "volumeHandle": "disk-1" },
        });
        object("v1", "PersistentVolume", self.name(), json!({ "spec": merged(spec, more) }))
    }

    pub fn csi_driver(&self, attaches: bool) -> Value {
        object("storage.k8s.io/v1", "CSIDriver", &self.driver(), json!({ "spec": { "attachRequired": attaches } }))
    }

    /// Makes the claim and the volume, and waits until they are bound.
    pub fn bind(&self, volume: Value) {
        let modes = json!({ "accessModes": volume["spec"]["accessModes"], "volumeName": self.name() });
        self.make([volume, self.claim(modes)]);
        self.wait("data", |claim: &PersistentVolumeClaim| {
            claim.status.as_ref().unwrap().phase.as_deref() == Some("Bound")
        });
    }

    /// A workload whose one container takes the test's driver's name, and runs a script.
    pub fn workload(&self, kind: &str, script: &str, pod: Value) -> Value {
        let container =
            merged(container(script), json!({ "env": [{ "name": "DRIVER_NAME", "value": self.driver() }] }));
        let pod = merged(json!({ "containers": [container], "terminationGracePeriodSeconds": 1 }), pod);
        let labels = json!({ "app": "driver" });
        let template = json!({ "metadata": { "labels": labels }, "spec": pod });
        object(
            "apps/v1",
            kind,
            "driver",
            json!({ "spec": { "selector": { "matchLabels": labels }, "template": template } }),
        )
    }

    /// Registers a driver on the first node, which fails every mount with this error.
    pub fn register(&self, name: &str, error: &'static str) {
        let publish = Arc::new(move |_: &str, _: &_| Err(Status::internal(error)));
        Plugin { name: name.into(), node: cluster().node("node-a"), takes_fs_group: false, publish }.start(cluster());
    }

    /// Writes the warning that a program which cannot run here would write.
    pub fn warn(&self, about: &str, reason: &str, message: &str) {
        let object = self.json(about);
        self.make([warning(object["kind"].as_str().unwrap(), &object["metadata"], reason, message)]);
    }

    pub fn patch(&self, what: &str, patch: Value) {
        self.kubectl("patch --type=merge").words(what).args(["-p", &patch.to_string()]).ok();
    }

    /// The first finding about an object, or with none about the namespace, has this rule and text.
    #[track_caller]
    pub fn finds(&self, object: &str, rule: &str, text: &str) -> Value {
        first_finding(|| self.dunnage("doctor").words(object), "", rule, text)
    }

    /// The same, of the whole cluster's findings that name this test.
    #[track_caller]
    pub fn finds_in_cluster(&self, rule: &str, text: &str) -> Value {
        first_finding(|| cluster().dunnage("doctor"), self.name(), rule, text)
    }
}

#[track_caller]
fn first_finding(doctor: impl Fn() -> Cmd, naming: &str, rule: &str, text: &str) -> Value {
    let mut last = Value::Null;
    let found = poll(PATIENCE, || {
        last = doctor().words("--grace 0s --format json").run().json();
        let first = last["findings"].as_array()?.iter().find(|it| it.to_string().contains(naming))?;
        (first["rule"] == rule && first.to_string().contains(text)).then(|| first.clone())
    });
    let Some(finding) = found else { panic!("wanted {rule} with `{text}`, and got {last:#}") };
    assert!(finding["next"].is_string() && finding["help"] != "" && finding["evidence"][0].is_string(), "{finding:#}");
    finding
}

pub const IDLE: &str = "trap exit TERM; sleep 9999 & wait";

pub fn container(script: &str) -> Value {
    json!({ "name": "main", "image": "busybox:1", "command": ["sh", "-c", script] })
}

/// A pod that mounts the claim `data`.
pub fn pod(name: &str, more: Value) -> Value {
    let mounts = json!({ "volumeMounts": [{ "name": "data", "mountPath": "/data" }] });
    let spec = json!({
        "terminationGracePeriodSeconds": 1,
        "containers": [merged(container(IDLE), mounts)],
        "volumes": [{ "name": "data", "persistentVolumeClaim": { "claimName": "data" } }],
    });
    object("v1", "Pod", name, json!({ "spec": merged(spec, more) }))
}

pub fn on(node: &str) -> Value {
    json!({ "nodeName": node })
}

pub fn only_where(label: &str, value: &str) -> Value {
    let term = json!({ "matchExpressions": [{ "key": label, "operator": "In", "values": [value] }] });
    json!({ "nodeAffinity": { "required": { "nodeSelectorTerms": [term] } } })
}

pub fn object(api_version: &str, kind: &str, name: &str, rest: Value) -> Value {
    merged(json!({ "apiVersion": api_version, "kind": kind, "metadata": { "name": name } }), rest)
}

pub fn merged(mut base: Value, more: Value) -> Value {
    json_patch::merge(&mut base, &more);
    base
}
