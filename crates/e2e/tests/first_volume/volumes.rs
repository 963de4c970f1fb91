//! The installed class, used with kubectl alone.

use std::sync::LazyLock;

use dunnage_e2e::{Cluster, Namespace, Scope};
use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim, Pod};

const WRITE: &str = "head -c 1048576 /dev/urandom >/data/file; sha256sum /data/file";
const READ: &str = "sha256sum /data/file";
const DRIVER_NAMESPACE: &str = "dunnage-local";

fn namespace_with_claim() -> Namespace {
    LazyLock::force(&crate::APPLIED);
    let namespace = Cluster::first().new_namespace("volume");
    namespace.apply(
        "apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  storageClassName: local
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 64Mi}}",
    );
    namespace
}

/// Starts a pod on the claim, with more lines for its `spec`, and returns the name of its node.
fn start_pod(namespace: &Namespace, name: &str, placement: &str) -> String {
    namespace.apply(&format!(
        "apiVersion: v1
kind: Pod
metadata: {{name: {name}}}
spec:
  containers: [{{name: shell, image: 'busybox:1', volumeMounts: [{{name: data, mountPath: /data}}]}}]
  volumes: [{{name: data, persistentVolumeClaim: {{claimName: data}}}}]
  {placement}"
    ));
    namespace.wait_pod(name, "Running").spec.unwrap().node_name.unwrap()
}

fn pinned_to(node: &str) -> String {
    format!("nodeSelector: {{kubernetes.io/hostname: {node}}}")
}

#[test]
fn a_64_mib_claim_refuses_200_mib_and_its_volume_goes_with_it() {
    let namespace = namespace_with_claim();
    start_pod(&namespace, "writer", &pinned_to("node-a"));
    namespace.exec("writer", "dd if=/dev/zero of=/data/big bs=1M count=32 conv=fsync").ok();
    let too_much = namespace.exec("writer", "dd if=/dev/zero of=/data/big bs=1M count=200");
    too_much.exits(1).says("No space left on device");

    let volume = namespace.get::<PersistentVolumeClaim>("data").spec.unwrap().volume_name.unwrap();
    namespace.kubectl("delete pod/writer persistentvolumeclaim/data").ok();
    namespace.wait_gone::<PersistentVolume>(&volume);
}

#[test]
fn a_second_pod_returns_to_the_node_that_holds_the_data() {
    let namespace = namespace_with_claim();
    start_pod(&namespace, "first", &pinned_to("node-a"));
    let written = namespace.exec("first", WRITE).ok().stdout;
    namespace.kubectl("delete pod first").ok();

    let prefers_the_other = "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [
      {weight: 100, preference: {matchFields: [{key: metadata.name, operator: In, values: [node-b]}]}}]}}";
    assert_eq!(start_pod(&namespace, "second", prefers_the_other), "node-a");
    assert_eq!(namespace.exec("second", READ).ok().stdout, written);
}

#[test]
fn data_outlives_the_driver_s_pod() {
    let namespace = namespace_with_claim();
    start_pod(&namespace, "first", &pinned_to("node-b"));
    let written = namespace.exec("first", WRITE).ok().stdout;

    let driver = Cluster::first().namespace(DRIVER_NAMESPACE);
    let on_node = |pod: &Pod| pod.spec.as_ref().unwrap().node_name.as_deref() == Some("node-b");
    let victim = driver.list::<Pod>("").into_iter().find(on_node).unwrap().metadata.name.unwrap();
    driver.kubectl("delete pod --grace-period=1").arg(victim).ok();
    assert_eq!(namespace.exec("first", READ).ok().stdout, written);

    namespace.kubectl("delete pod first").ok();
    start_pod(&namespace, "second", "");
    assert_eq!(namespace.exec("second", READ).ok().stdout, written);
}
