//! The one install that the tests share, and the objects that they make on it.

use std::ops::Deref;
use std::sync::{LazyLock, PoisonError, RwLock};

use dunnage_e2e::{Cluster, Folder, Namespace, Scope, wait_for, wait_until};
use k8s_openapi::api::core::v1::{Event, PersistentVolume, PersistentVolumeClaim, Pod};
use serde_json::{Value, json};

pub const DRIVER: &str = "local.dunnage.dev";
pub const NODE_LABEL: &str = "local.dunnage.dev/node";
pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";
pub const POOL: &str = "/var/lib/dunnage/local";

const STACK: &str = "
addons:
  - driver: local
    settings: {pools: {default: /var/lib/dunnage/local, spare: /mnt/spare}}
    classes:
      - name: local
      - {name: xfs, parameters: {csi.storage.k8s.io/fstype: xfs, pool: spare}, mountOptions: [noatime]}
";

static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
    let cluster = Cluster::first();
    let stack = Folder::with_stack("storage", STACK);
    cluster.dunnage("apply --no-verify").dir(&stack).ok();
    cluster
});

/// Tests that stop a driver or a node have the cluster to themselves.
static TURNS: RwLock<()> = RwLock::new(());

pub fn drivers(cluster: &Cluster) -> Vec<Pod> {
    cluster.namespace("dunnage-local").list("")
}

pub fn driver_on(cluster: &Cluster, node: &str) -> Pod {
    drivers(cluster).into_iter().find(|pod| node_of(pod) == node).unwrap()
}

pub fn node_of(pod: &Pod) -> &str {
    pod.spec.as_ref().unwrap().node_name.as_deref().unwrap_or_default()
}

fn is_ready(pod: &Pod) -> bool {
    let mut conditions = pod.status.iter().flat_map(|status| status.conditions.iter().flatten());
    pod.metadata.deletion_timestamp.is_none() && conditions.any(|it| it.type_ == "Ready" && it.status == "True")
}

pub fn wait_for_drivers(cluster: &Cluster) {
    wait_until("a ready driver on each node", || drivers(cluster).iter().filter(|pod| is_ready(pod)).count() == 2);
}

/// A namespace of the test's own.
pub struct Test {
    namespace: Namespace,
    _turn: Box<dyn std::any::Any>,
}

impl Deref for Test {
    type Target = Namespace;

    fn deref(&self) -> &Namespace {
        &self.namespace
    }
}

impl Test {
    pub fn new(name: &str) -> Self {
        let turn = Box::new(TURNS.read().unwrap_or_else(PoisonError::into_inner));
        Self { namespace: CLUSTER.new_namespace(name), _turn: turn }
    }

    pub fn alone(name: &str) -> Self {
        let turn = Box::new(TURNS.write().unwrap_or_else(PoisonError::into_inner));
        Self { namespace: CLUSTER.new_namespace(name), _turn: turn }
    }

    /// A second namespace for the same test.
    pub fn beside(&self, name: &str) -> Self {
        Self { namespace: CLUSTER.new_namespace(name), _turn: Box::new(()) }
    }

    pub fn create(&self, object: &Value) {
        self.kubectl("create -f -").stdin(object.to_string()).ok();
    }

    pub fn patch(&self, what: &str, patch: Value) {
        self.kubectl("patch --type=merge").words(what).arg("-p").arg(patch.to_string()).ok();
    }

    /// A class of this test's own, with `fields` merged in.
    pub fn class(&self, name: &str, fields: Value) -> String {
        let name = format!("{}-{name}", self.name());
        let class = json!({
            "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name},
            "provisioner": DRIVER, "volumeBindingMode": "WaitForFirstConsumer", "allowVolumeExpansion": true,
        });
        self.create(&merged(class, fields));
        name
    }

    /// Starts a pod with the claim at `/data`, and returns its node.
    pub fn start(&self, pod: &Value) -> String {
        self.create(pod);
        node_of(&self.wait_pod(pod["metadata"]["name"].as_str().unwrap(), "Running")).into()
    }

    pub fn sh(&self, pod: &str, script: &str) -> String {
        self.exec(pod, script).ok().stdout.trim().into()
    }

    pub fn stop(&self, pod: &str) {
        self.kubectl("delete pod").arg(pod).ok();
    }

    /// Waits for the claim to bind, and returns its volume's name.
    pub fn bound(&self, claim: &str) -> String {
        let is_bound = |claim: &PersistentVolumeClaim| claim.status.as_ref().unwrap().phase.as_deref() == Some("Bound");
        self.wait(claim, is_bound).spec.unwrap().volume_name.unwrap()
    }

    pub fn handle(&self, claim: &str) -> String {
        self.get::<PersistentVolume>(&self.bound(claim)).spec.unwrap().csi.unwrap().volume_handle
    }

    /// Whether a node's default pool has this path.
    pub fn has(&self, node: &str, path: &str) -> bool {
        self.cluster().node(node).path(POOL).join(path).exists()
    }

    /// Waits for the driver to say `text` about an object of this test, or one with no namespace.
    #[track_caller]
    pub fn told(&self, object: &str, reason: &str, text: &str) {
        let matches = |event: &Event| {
            event.involved_object.name.as_deref() == Some(object)
                && event.reason.as_deref() == Some(reason)
                && event.reporting_component.as_deref() == Some(DRIVER)
                && event.message.as_ref().is_some_and(|message| message.contains(text))
        };
        wait_for(&format!("{reason} about {object}, saying {text:?}"), || {
            self.list::<Event>("").into_iter().chain(self.cluster().namespace("default").list("")).find(matches)
        });
    }
}

pub fn merged(mut object: Value, patch: Value) -> Value {
    json_patch::merge(&mut object, &patch);
    object
}

pub fn claim(name: &str, size: &str, spec: Value) -> Value {
    let usual = json!({
        "storageClassName": "local",
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": size}},
    });
    json!({
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {"name": name},
        "spec": merged(usual, spec),
    })
}

/// A claim as the scheduler leaves it, which saves starting a pod.
pub fn claim_on(node: &str, name: &str, size: &str, spec: Value) -> Value {
    merged(claim(name, size, spec), json!({"metadata": {"annotations": {SELECTED_NODE: node}}}))
}

pub fn pod(name: &str, claim: &str, spec: Value) -> Value {
    let usual = json!({
        "terminationGracePeriodSeconds": 1,
        "securityContext": {"runAsUser": 1000, "fsGroup": 2000},
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}],
        "containers": [{"name": "main", "image": "busybox:1", "volumeMounts": [{"name": "data", "mountPath": "/data"}]}],
    });
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": merged(usual, spec)})
}

/// The part of a pod's spec that gives it its claim as the device `/dev/data`.
pub fn raw() -> Value {
    let container = json!({
        "name": "main",
        "image": "busybox:1",
        "volumeDevices": [{"name": "data", "devicePath": "/dev/data"}],
    });
    json!({"securityContext": null, "containers": [container]})
}

/// The part of a pod's spec that makes the scheduler try `node` first.
pub fn preferring(node: &str) -> Value {
    let preference = json!({
        "matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}],
    });
    json!({
        "affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "preference": preference}]}},
    })
}
