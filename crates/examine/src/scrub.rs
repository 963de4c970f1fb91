//! Takes out of a whole object everything that could be a secret, before it is recorded.

use dunnage_doctor::installed::DriverNames;
use dunnage_manifest::redact::{self, MASK};
use dunnage_manifest::{Node, Object, Value};

/// Other annotations can hold anything, such as the manifest that kubectl last applied.
const KEPT_ANNOTATIONS: [&str; 5] = [
    "dunnage.dev/allow",
    "eks.amazonaws.com/role-arn",
    "azure.workload.identity/client-id",
    "storageclass.kubernetes.io/is-default-class",
    "storageclass.beta.kubernetes.io/is-default-class",
];

pub fn object(mut object: Object, names: &DriverNames) -> Object {
    object.make(&["metadata"]).remove("managedFields");
    object.containers_mut().for_each(|container| scrub_container(container, names));
    for field in ["data", "binaryData", "stringData"] {
        let values = object.get_mut(field).into_iter().flat_map(Node::entries_mut);
        values.for_each(|entry| entry.value = "".into());
    }
    let parameters = object.get_mut("parameters").into_iter().flat_map(Node::entries_mut);
    parameters.filter(|it| names_a_secret(&it.key)).for_each(|entry| entry.value = MASK.into());
    if object.is_crd() {
        let versions = object.at_mut(&["spec", "versions"]).into_iter().flat_map(Node::items_mut);
        versions.for_each(|version| _ = version.remove("schema"));
    }
    object.walk_mut(&mut scrub_node);
    object
}

fn scrub_container(container: &mut Node, names: &DriverNames) {
    for variable in container.get_mut("env").into_iter().flat_map(Node::items_mut) {
        let is_harmless = |value: &str| names.contains(value) || is_socket(value);
        if variable["value"].as_str().is_some_and(|value| !is_harmless(value)) {
            // To the rules, it is now a value that comes from somewhere they cannot see.
            variable.remove("value");
            variable.set(&["valueFrom", "withheld"], true);
        }
    }
    for list in ["command", "args"] {
        let mut follows_secret_flag = false;
        for word in container.get_mut(list).into_iter().flat_map(Node::items_mut) {
            let is_flag = word.text().starts_with('-');
            let is_secret = follows_secret_flag && !is_flag;
            follows_secret_flag = is_flag && !word.text().contains('=') && names_a_secret(word.text());
            if is_secret {
                *word = MASK.into();
            }
        }
    }
}

fn scrub_node(node: &mut Node) {
    node.remove("httpHeaders");
    if let Some(Value::Map(entries)) = node.get_mut("annotations").map(|it| &mut it.value) {
        entries.retain(|entry| KEPT_ANNOTATIONS.contains(&entry.key.as_str()));
    }
    if let Some(std::borrow::Cow::Owned(masked)) = node.as_str().map(redact::text) {
        *node = masked.into();
    }
}

/// The rules follow these from container to container.
fn is_socket(value: &str) -> bool {
    value.ends_with(".sock") && (value.starts_with('/') || value.starts_with("unix:"))
}

fn names_a_secret(name: &str) -> bool {
    !redact::ranges(&format!("{name}=value")).is_empty() || name.ends_with("userkey")
}
