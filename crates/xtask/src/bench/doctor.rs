//! The speed of `doctor` and `verify`.

use std::time::Duration;

use anyhow::Result;
use dunnage_e2e::{Cluster, Folder, Scope, wait_within};
use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use serde_json::{Value, json};

use super::{Report, measure};
use crate::job::{Context, Job};
use crate::sandbox::Shape;

const RUNS: usize = 3;
const CLAIMS: usize = 5000;
const WRITERS: usize = 8;
const FILLING: Duration = Duration::from_secs(1800);

pub const JOBS: &[Job] = &[
    Job { name: "doctor", sandbox: Some(Shape::nodes(0)), run: doctor },
    Job { name: "verify", sandbox: Some(Shape::nodes(1)), run: verify },
];

/// Every pod waits on a dead node, so each of them is diagnosed in full.
fn doctor(context: &Context) -> Result<()> {
    let cluster = Cluster::first();
    cluster.apply(&json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": "dead" } }).to_string());
    let namespace = cluster.new_namespace("crowd");
    let writers: Vec<_> = (0..WRITERS)
        .map(|writer| {
            let items: Vec<Value> =
                (writer..CLAIMS).step_by(WRITERS).flat_map(|it| tenant(namespace.name(), it)).collect();
            let list = json!({ "apiVersion": "v1", "kind": "List", "items": items }).to_string();
            namespace.kubectl("create --validate=false -f -").stdin(list).timeout(FILLING).spawn()
        })
        .collect();
    writers.into_iter().for_each(|writer| assert!(writer.wait().success()));
    for index in 0..CLAIMS {
        wait_within(FILLING, "every claim to be bound", || {
            let claim: PersistentVolumeClaim = namespace.get(&format!("data-{index}"));
            claim.status?.phase.filter(|phase| phase == "Bound")
        });
    }

    let (case, mut report) = (format!("{CLAIMS} claims and pods"), Report::default());
    let kubectl = || cluster.kubectl("get pods,pvc,pv,events -A -o json").timeout(FILLING);
    report.add(&case, "kubectl get pods,pvc,pv,events", measure(RUNS, 0, kubectl)?);
    report.add(&case, "dunnage doctor", measure(RUNS, 1, || context.dunnage("doctor"))?);
    report.print();
    Ok(())
}

/// A volume, its claim, its pod and an event.
fn tenant(namespace: &str, index: usize) -> [Value; 4] {
    let (name, size) = (format!("data-{index}"), json!({ "storage": "1Gi" }));
    let object = |kind: &str, spec: Value| json!({ "apiVersion": "v1", "kind": kind, "metadata": { "name": name }, "spec": spec });
    let volume = json!({
        "capacity": size,
        "accessModes": ["ReadWriteOnce"],
        "claimRef": { "namespace": namespace, "name": name },
        "csi": { "driver": "disks.example.com", "volumeHandle": name },
    });
    let claim = json!({ "volumeName": name, "accessModes": ["ReadWriteOnce"], "resources": { "requests": size } });
    let pod = json!({
        "nodeName": "dead",
        "tolerations": [{ "operator": "Exists" }],
        "containers": [{ "name": "main", "image": "busybox:1", "volumeMounts": [{ "name": "data", "mountPath": "/data" }] }],
        "volumes": [{ "name": "data", "persistentVolumeClaim": { "claimName": name } }],
    });
    let event = json!({
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": { "name": name },
        "involvedObject": { "kind": "Pod", "namespace": namespace, "name": name },
        "type": "Warning",
        "reason": "FailedMount",
        "message": format!("MountVolume.SetUp failed for volume \"{name}\""),
    });
    [object("PersistentVolume", volume), object("PersistentVolumeClaim", claim), object("Pod", pod), event]
}

fn verify(context: &Context) -> Result<()> {
    let stack = Folder::with_stack("storage", "addons: [{driver: local}]");
    context.dunnage("apply").dir(&stack).ok();
    let mut report = Report::default();
    for (case, words) in [("quick proof", "verify --quick"), ("every proof", "verify")] {
        report.add(case, &format!("dunnage {words}"), measure(RUNS, 0, || context.dunnage(words))?);
    }
    report.print();
    Ok(())
}
