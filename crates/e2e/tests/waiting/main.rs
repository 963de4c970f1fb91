//! Waits on a cluster of their own, where no other test's writes can wake a watch.
#![cfg(any(feature = "sandbox", clippy))]

use std::time::Duration;

use dunnage_e2e::{Cluster, Folder, Relay, Scope, unique, wait_until};

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: shelves.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Shelf, plural: shelves}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
";

/// The slow line lets the CRD become ready before the watch begins, and other kinds move etcd's revision past it.
#[test]
fn a_wait_sees_what_became_ready_before_it_began() {
    let (cluster, folder) = (Cluster::first(), Folder::empty());
    let relay = Relay::delayed(&cluster, Duration::from_millis(500));
    folder.write("crd.yaml", CRD);
    let apply = cluster.dunnage("apply crd.yaml --timeout 30s").env("KUBECONFIG", relay.kubeconfig());
    let mut running = apply.dir(&folder).spawn();
    wait_until("apply to end", || {
        cluster.kubectl("create configmap").arg(unique("noise")).ok();
        running.has_ended()
    });
    let output = running.wait();
    assert!(output.success(), "{output}");
}
