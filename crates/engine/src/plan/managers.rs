//! Who owns which of an object's fields, from `metadata.managedFields`.

use dunnage_cluster::FIELD_MANAGER;
use dunnage_manifest::{Node, Object};
use serde_json::{Value, json};

/// The beginnings of the names under which installers write. Hand edits and controllers are not among them.
const INSTALLERS: [&str; 14] = [
    "argocd",
    "before-first-apply",
    "cluster-version-operator",
    "deploy@",
    "eks",
    "helm",
    "kapp",
    "kubectl-client-side-apply",
    "kubectl-create",
    "kubectl-last-applied",
    "kubectl-replace",
    "kustomize-controller",
    "OpenAPI-Generator",
    "terraform",
];

/// The entries for the object itself, as opposed to its status or scale.
pub(crate) fn entries(object: &Object) -> impl Iterator<Item = &Node> {
    object["metadata"]["managedFields"].items().iter().filter(|it| it["subresource"].is_null())
}

pub(crate) fn names(object: &Object) -> impl Iterator<Item = &str> {
    entries(object).map(|entry| entry["manager"].text())
}

pub(crate) fn ours(object: &Object) -> Option<&Node> {
    entries(object).find(|entry| is_ours(entry))
}

pub(crate) fn we_own(object: &Object, path: &[&str]) -> bool {
    ours(object).is_some_and(|entry| owns(entry, path))
}

/// Whether a manager other than us or an installer owns the field.
pub(crate) fn others_own(object: &Object, path: &[&str]) -> bool {
    entries(object).any(|entry| !is_ours(entry) && !is_installer(entry) && owns(entry, path))
}

/// The `managedFields` in which the installers' fields are ours, so that our next apply removes those
/// that we do not set. Their labels and annotations stay with them: a cloud role can hang on one.
pub(crate) fn taken_over(object: &Object) -> Vec<Value> {
    let mut fields = ours(object).map_or_else(|| json!({}), |entry| entry["fieldsV1"].to_json());
    let mut kept = Vec::new();
    for entry in object["metadata"]["managedFields"].items().iter().filter(|it| !is_ours(it)) {
        let mut json = entry.to_json();
        if is_installer(entry) && entry["subresource"].is_null() {
            let mut theirs = json["fieldsV1"].take();
            let metadata = theirs.as_object_mut().and_then(|all| all.remove("f:metadata"));
            unite(&mut fields, theirs);
            let Some(metadata) = metadata else { continue };
            json["fieldsV1"] = json!({ "f:metadata": metadata });
        }
        kept.push(json);
    }
    kept.push(json!({
        "manager": FIELD_MANAGER,
        "operation": "Apply",
        "apiVersion": object.api_version(),
        "fieldsType": "FieldsV1",
        "fieldsV1": fields,
    }));
    kept
}

fn is_ours(entry: &Node) -> bool {
    entry["manager"].text() == FIELD_MANAGER && entry["operation"].text() == "Apply"
}

fn is_installer(entry: &Node) -> bool {
    let manager = entry["manager"].text();
    manager == "kubectl" || INSTALLERS.iter().any(|installer| manager.starts_with(installer))
}

/// Each part of `path` is written as `fieldsV1` writes it, such as `f:spec`.
fn owns(entry: &Node, path: &[&str]) -> bool {
    !entry["fieldsV1"].at(path).is_null()
}

fn unite(into: &mut Value, from: Value) {
    if let (Value::Object(into), Value::Object(from)) = (into, from) {
        for (key, below) in from {
            unite(into.entry(key).or_insert_with(|| json!({})), below);
        }
    }
}
