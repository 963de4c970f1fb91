//! The speed of `apply`, beside kubectl, Helm and kapp.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use dunnage_e2e::{Cluster, Cmd, Folder, Relay, Scope, wait_until};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Measurement, Report, measure, peer};
use crate::job::{Context, Job};
use crate::sandbox::Shape;

const RUNS: usize = 3;
const ROUND_TRIP: Duration = Duration::from_millis(50);
const OWN_OBJECTS: usize = 5_000;
const OTHERS_OBJECTS: usize = 20_000;

pub const JOBS: &[Job] = &[
    Job { name: "apply-peers", sandbox: Some(Shape::nodes(0)), run: peers },
    Job { name: "apply-large", sandbox: Some(Shape::nodes(0)), run: large },
    Job { name: "apply-crowded", sandbox: Some(Shape::nodes(0)), run: crowded },
];

/// Each program's arguments to install `all.yaml` without waiting for pods.
const PEERS: [(&str, &str); 3] = [
    ("kubectl", "apply --server-side -f all.yaml"),
    ("helm", "upgrade --install bench ."),
    ("kapp", "deploy --app bench --file all.yaml --yes --wait=false"),
];
const APPLY: &str = "apply all.yaml --name bench --no-wait";

/// A set of objects as one file, in a folder that is also a Helm chart.
struct Set(Folder);

impl Set {
    fn new(objects: impl IntoIterator<Item = Value>) -> Result<Self> {
        let folder = Folder::empty();
        let documents: Vec<String> = objects.into_iter().map(|it| serde_saphyr::to_string(&it)).try_collect()?;
        folder.write("all.yaml", documents.join("---\n"));
        folder.write("Chart.yaml", "{apiVersion: v2, name: bench, version: 1.0.0}");
        folder.write("templates/all.yaml", r#"{{ .Files.Get "all.yaml" }}"#);
        Ok(Self(folder))
    }

    /// The distinct objects of every released driver set but host-path.
    fn drivers(context: &Context) -> Result<Self> {
        let mut objects = BTreeMap::new();
        let files: Vec<_> = fs::read_dir(context.input("drivers")?)?.map_ok(|it| it.path()).try_collect()?;
        for file in files.iter().sorted().filter(|file| !file.ends_with("host-path.yaml")) {
            let mut list: Value = context.dunnage("render --format json").arg(file).ok().json();
            for object in serde_json::from_value::<Vec<Value>>(list["items"].take())? {
                let (kind, metadata) = (&object["kind"], &object["metadata"]);
                // kubectl applies in the order of the file.
                let key = json!([kind != "Namespace", kind, metadata["namespace"], metadata["name"]]);
                objects.insert(key.to_string(), object);
            }
        }
        // kubectl and Helm cannot install a custom resource along with its CRD.
        objects.retain(|_, object| object["kind"] != "VolumeSnapshotClass");
        eprintln!("{} objects", objects.len());
        Self::new(objects.into_values())
    }

    /// Spread over the kinds of which a cluster holds many.
    fn many(prefix: &str, count: usize, namespace: &str) -> Result<Self> {
        Self::new((0..count).map(|index| {
            let metadata = json!({ "name": format!("{prefix}-{index}"), "namespace": namespace });
            match index % 4 {
                0 => json!({ "apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata }),
                1 => json!({ "apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": { "a": "YQ==" } }),
                2 => json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": { "a": "a" } }),
                _ => json!({
                    "apiVersion": "rbac.authorization.k8s.io/v1",
                    "kind": "ClusterRole",
                    "metadata": { "name": metadata["name"] },
                    "rules": [{ "apiGroups": [""], "resources": ["pods"], "verbs": ["get"] }],
                }),
            }
        }))
    }

    fn run(&self, program: &Path, words: &str, kubeconfig: &Path) -> Cmd {
        Cmd::new(program).words(words).env("KUBECONFIG", kubeconfig).env("HOME", self.0.join(".home")).dir(&self.0)
    }

    /// Removes the objects, and every program's record of them.
    fn remove(&self, cluster: &Cluster) {
        let deletion = cluster.kubectl("delete --ignore-not-found --wait=false -o name -f all.yaml");
        // The controller takes five seconds over a namespace, and these are empty.
        for name in deletion.dir(&self.0).ok().stdout.lines().filter_map(|it| it.strip_prefix("namespace/")) {
            let finalized = json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": name } });
            let path = format!("/api/v1/namespaces/{name}/finalize");
            cluster.kubectl("replace -f - --raw").arg(path).stdin(finalized.to_string()).run();
        }
        wait_until("the objects to go", || {
            cluster.kubectl("get --ignore-not-found -o name crds").ok().stdout.is_empty()
        });
        for label in ["dunnage.dev/record=bench", "owner=helm", "kapp.k14s.io/is-app", "kapp.k14s.io/is-app-change"] {
            cluster.kubectl("delete configmaps,secrets --all-namespaces -l").arg(label).ok();
        }
    }

    /// A first install, then a run that changes nothing.
    fn time(&self, runs: usize, program: &Path, words: &str, kubeconfig: &Path) -> [Measurement; 2] {
        let (cluster, run) = (Cluster::first(), || self.run(program, words, kubeconfig));
        let install = |_| {
            self.remove(&cluster);
            run().ok().elapsed
        };
        let first = Measurement::median((0..runs).map(install).collect());
        [first, Measurement::median((0..runs).map(|_| run().ok().elapsed).collect())]
    }
}

fn peers(context: &Context) -> Result<()> {
    let (set, cluster) = (Set::drivers(context)?, Cluster::first());
    let mut programs = vec![("dunnage", context.binary.clone(), APPLY)];
    programs.extend(PEERS.iter().filter_map(|(name, words)| Some((*name, peer(name)?, *words))));
    let (relay, mut report) = (Relay::delayed(&cluster, ROUND_TRIP), Report::default());
    // Round trips take the same time in every run.
    for (line, runs, kubeconfig) in
        [("loopback", RUNS, cluster.kubeconfig()), ("50 ms round trip", 1, relay.kubeconfig())]
    {
        let times: Vec<_> = programs.iter().map(|(_, path, words)| set.time(runs, path, words, &kubeconfig)).collect();
        for (index, case) in ["first install", "unchanged"].iter().enumerate() {
            for ((name, ..), times) in programs.iter().zip(&times) {
                report.add(&format!("{case}, {line}"), name, times[index]);
            }
        }
    }
    report.print();
    Ok(())
}

fn large(context: &Context) -> Result<()> {
    let (kubeconfig, mut report) = (Cluster::first().kubeconfig(), Report::default());
    let (kubectl, words) = PEERS[0];
    for (name, program, words) in [("dunnage", &*context.binary, APPLY), (kubectl, Path::new(kubectl), words)] {
        let set = Set::many(name, OWN_OBJECTS, "default")?;
        let run = || set.run(program, words, &kubeconfig);
        report.add("5,000 objects, first install", name, Measurement::median(vec![run().ok().elapsed]));
        report.add("5,000 objects, unchanged", name, measure(1, 0, run)?);
    }
    report.print();
    Ok(())
}

/// The other people's objects are of the stack's own kinds, and in its own namespace.
fn crowded(context: &Context) -> Result<()> {
    let (set, kubeconfig) = (Set::drivers(context)?, Cluster::first().kubeconfig());
    let alone = set.time(RUNS, &context.binary, APPLY, &kubeconfig);
    for part in 0..OTHERS_OBJECTS / OWN_OBJECTS {
        let others = Set::many(&format!("a{part}"), OWN_OBJECTS, "kube-system")?;
        others.run(&context.binary, &format!("apply all.yaml --no-wait --name others-{part}"), &kubeconfig).ok();
    }
    let among_others = set.time(RUNS, &context.binary, APPLY, &kubeconfig);
    let mut report = Report::default();
    for (index, case) in ["first install", "unchanged"].iter().enumerate() {
        report.add(case, "dunnage, alone", alone[index]);
        report.add(case, "dunnage, among 20,000 objects", among_others[index]);
    }
    report.print();
    Ok(())
}
