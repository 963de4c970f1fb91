//! The changes that the API server allows only by deleting an object and creating it again.
//!
//! Only kinds that hold no data are here. Any other immutable change fails its dry run, and is refused.

use dunnage_manifest::{KubernetesVersion, Node, Object};
use serde_json::{Value, json};

/// From here on, a CSIDriver's `podInfoOnMount` and `fsGroupPolicy` can change.
const MUTABLE_DRIVER_FIELDS: KubernetesVersion = KubernetesVersion::v1(29);

/// The first field that differs and cannot change.
pub(super) fn changed(wanted: &Object, live: &Object, server: KubernetesVersion) -> Option<&'static str> {
    if wanted.is("batch", "Job") {
        return (!contains(&live["spec"]["template"], &wanted["spec"]["template"])).then_some("spec.template");
    }
    let differs = |(path, default): &(&str, Value)| {
        let path: Vec<&str> = path.split('.').collect();
        let value = |object: &Object| match object.at(&path) {
            node if is_unset(node) => default.clone(),
            node => node.to_json(),
        };
        value(wanted) != value(live)
    };
    fields(live, server).into_iter().find(differs).map(|(path, _)| path)
}

/// Each with its default.
fn fields(live: &Object, server: KubernetesVersion) -> Vec<(&'static str, Value)> {
    let is_frozen = live["immutable"].as_bool() == Some(true);
    let frozen = ["data", "binaryData", "immutable"].map(|path| (path, Value::Null));
    let frozen = frozen.into_iter().filter(|_| is_frozen);
    match (live.group(), live.kind()) {
        ("storage.k8s.io", "StorageClass") => vec![
            ("provisioner", Value::Null),
            ("parameters", Value::Null),
            ("reclaimPolicy", json!("Delete")),
            ("volumeBindingMode", json!("Immediate")),
        ],
        ("storage.k8s.io", "CSIDriver") => {
            let once_immutable =
                [("spec.podInfoOnMount", json!(false)), ("spec.fsGroupPolicy", json!("ReadWriteOnceWithFSType"))];
            [("spec.attachRequired", json!(true)), ("spec.volumeLifecycleModes", json!(["Persistent"]))]
                .into_iter()
                .chain(once_immutable.into_iter().filter(|_| server < MUTABLE_DRIVER_FIELDS))
                .collect()
        }
        ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => {
            vec![("roleRef.kind", Value::Null), ("roleRef.name", Value::Null)]
        }
        ("scheduling.k8s.io", "PriorityClass") => {
            vec![("value", json!(0)), ("preemptionPolicy", json!("PreemptLowerPriority"))]
        }
        ("", "Secret") => frozen.chain([("type", json!("Opaque"))]).collect(),
        ("", "ConfigMap") => frozen.collect(),
        _ => Vec::new(),
    }
}

fn is_unset(node: &Node) -> bool {
    let is_collection = node.is_map() || node.is_list();
    node.is_null() || (is_collection && node.entries().is_empty() && node.items().is_empty())
}

/// Whether `live` is `wanted` with only defaults added.
fn contains(live: &Node, wanted: &Node) -> bool {
    if is_unset(wanted) {
        true
    } else if wanted.is_map() {
        wanted.entries().iter().all(|entry| contains(&live[&*entry.key], &entry.value))
    } else if wanted.is_list() {
        live.items().len() == wanted.items().len()
            && live.items().iter().zip(wanted.items()).all(|(live, wanted)| contains(live, wanted))
    } else {
        // The server leaves out a zero value, and respells a quantity.
        let quantity = |node: &Node| dunnage_manifest::quantity::parse(&node.as_written()?);
        let is_zero = matches!(wanted.as_written().as_deref(), Some("" | "0" | "false"));
        live == wanted
            || (live.is_null() && is_zero)
            || quantity(wanted).is_some_and(|amount| quantity(live) == Some(amount))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn driver(spec: Value) -> Object {
        Object::from_json(json!({ "apiVersion": "storage.k8s.io/v1", "kind": "CSIDriver", "spec": spec }))
    }

    #[test]
    fn the_servers_version_decides_whether_a_driver_is_replaced() {
        let live = driver(json!({ "attachRequired": true, "volumeLifecycleModes": ["Persistent"] }));
        let wanted = driver(json!({ "fsGroupPolicy": "File" }));
        assert_eq!(changed(&wanted, &live, KubernetesVersion::v1(28)), Some("spec.fsGroupPolicy"));
        assert_eq!(changed(&wanted, &live, KubernetesVersion::v1(29)), None);
    }
}
