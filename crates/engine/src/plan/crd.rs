//! Comparing two definitions of one custom resource.

use dunnage_cluster::Resource;
use dunnage_manifest::{Node, Object};

/// A version that objects are stored in, and that `wanted` no longer defines.
pub(super) fn lost_stored_version<'a>(wanted: &Object, live: &'a Object) -> Option<&'a str> {
    let mut stored = live["status"]["storedVersions"].strings().filter(|_| live.is_crd());
    stored.find(|version| wanted["spec"]["versions"].named(version).is_none())
}

/// Whether `live` serves every version that `wanted` would.
pub(super) fn serves(live: &Object, wanted: &Object) -> bool {
    Resource::defined_by(wanted).all(|needed| Resource::defined_by(live).any(|it| it == needed))
}

/// A field that `wanted` defines, and that the server would drop under `live`.
pub(super) fn missing_field(live: &Object, wanted: &Object) -> Option<String> {
    let schema = |version: &'_ Node| version["schema"]["openAPIV3Schema"]["properties"]["spec"].clone();
    wanted["spec"]["versions"].items().iter().find_map(|version| {
        let theirs = live["spec"]["versions"].named(version["name"].text())?;
        Some(format!("spec.{}", missing_property(&schema(theirs), &schema(version))?))
    })
}

fn missing_property(live: &Node, wanted: &Node) -> Option<String> {
    if live["x-kubernetes-preserve-unknown-fields"].as_bool() == Some(true) || live.is_null() {
        return None;
    }
    wanted["properties"].entries().iter().find_map(|entry| match live["properties"].get(&entry.key) {
        Some(below) => Some(format!("{}.{}", entry.key, missing_property(below, &entry.value)?)),
        None => Some(entry.key.to_string()),
    })
}
