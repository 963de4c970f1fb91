//! The Stack and StackMember CRDs.

use dunnage_cluster::Resource;
use serde_json::{Value, json};

use super::schema;
use crate::names::{STACK, STACK_MEMBER};

pub fn name(resource: &Resource) -> String {
    format!("{}.{}", resource.plural, resource.group)
}

pub fn stack() -> Value {
    let ready = |field: &str| format!(r#".status.conditions[?(@.type=="Ready")].{field}"#);
    let mut version = version(
        "The storage that a cluster, or each cluster of a fleet, should have.",
        schema::of_spec(),
        &[
            ("Ready", "string", &ready("status")),
            ("Reason", "string", &ready("reason")),
            ("Clusters", "integer", ".status.clusters"),
            ("Passed", "integer", ".status.passed"),
            ("Revision", "integer", ".status.rollout.revision"),
            ("Wave", "integer", ".status.rollout.wave"),
            ("Age", "date", ".metadata.creationTimestamp"),
        ],
    );
    version["subresources"] = json!({ "status": {} });
    // The name becomes a label's value.
    version["schema"]["openAPIV3Schema"]["properties"]["metadata"] = json!({
        "type": "object",
        "properties": { "name": { "type": "string", "maxLength": 63, "pattern": "^[a-z0-9-]+$" } },
    });
    definition(STACK, version)
}

pub fn stack_member() -> Value {
    let version = version(
        "One cluster of one Stack. The operator writes it.",
        open_mapping("The Stack and the cluster."),
        &[
            ("Stack", "string", ".spec.stack"),
            ("Cluster", "string", ".spec.cluster.name"),
            ("State", "string", ".status.state"),
            ("Revision", "integer", ".status.assignment.revision"),
            ("Wave", "integer", ".status.wave"),
            ("Last proof", "date", ".status.lastProof"),
            ("Cause", "string", ".status.cause"),
        ],
    );
    definition(STACK_MEMBER, version)
}

fn open_mapping(description: &str) -> Value {
    json!({
        "type": "object",
        "description": description,
        "x-kubernetes-preserve-unknown-fields": true,
    })
}

fn version(description: &str, spec: Value, columns: &[(&str, &str, &str)]) -> Value {
    let columns: Vec<_> =
        (columns.iter()).map(|(name, kind, path)| json!({ "name": name, "type": kind, "jsonPath": path })).collect();
    json!({
        "name": STACK.version,
        "served": true,
        "storage": true,
        "additionalPrinterColumns": columns,
        "schema": { "openAPIV3Schema": {
            "type": "object",
            "description": description,
            "required": ["spec"],
            "properties": { "spec": spec, "status": open_mapping("What the operator last saw.") },
        } },
    })
}

fn definition(resource: &Resource, version: Value) -> Value {
    json!({
        "apiVersion": Resource::CRD.api_version(),
        "kind": Resource::CRD.kind,
        "metadata": { "name": name(resource) },
        "spec": {
            "group": resource.group,
            "scope": "Namespaced",
            "names": {
                "kind": resource.kind,
                "plural": resource.plural,
                "singular": resource.kind.to_lowercase(),
                "categories": ["dunnage"],
            },
            "versions": [version],
        },
    })
}
