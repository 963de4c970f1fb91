//! A walked repository. Kustomizations need kubectl, so the `check` suite of `e2e` has those.

use serde_json::json;

use crate::{Folder, GOOD};

const CLASS: &str = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: fast}\nprovisioner: disk.example.com\nreclaimPolicy: ${POLICY}\n";

fn kustomization(post_build: &str) -> String {
    let head = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: storage}";
    format!("{head}\nspec: {{path: ./storage, postBuild: {post_build}}}\n")
}

#[test]
fn what_cannot_be_judged_is_counted() {
    let folder = Folder::with(&[
        ("class.yaml", GOOD),
        ("chart/Chart.yaml", "apiVersion: v2\nname: chart\n"),
        ("chart/templates/a.yaml", "{{- if .Values.on }}\napiVersion: v1\nkind: Pod\n{{- end }}\n"),
        ("ansible/pod.yaml", "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ name }}\n"),
        ("pipeline.yml", "steps: [\n"),
        (
            "secret.yaml",
            "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: 'ENC[AES256_GCM,data:x]'}, sops: {version: 3}}",
        ),
        ("release.yaml", "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: r}}"),
    ]);
    let unchecked = json!({"Helm template": 1, "HelmRelease": 1, "SOPS-encrypted object": 1, "other YAML": 2, "template of another tool": 1});
    assert_eq!(folder.json(".", 0)["unchecked"], unchecked);
}

#[test]
fn a_folder_is_judged_with_each_clusters_values() {
    let from_config = kustomization("{substituteFrom: [{kind: ConfigMap, name: values}]}");
    let values = |policy: &str| {
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: values}}, data: {{POLICY: {policy}}}}}")
    };
    let folder = Folder::with(&[
        ("storage/class.yaml", CLASS),
        ("clusters/blue/storage.yaml", &from_config),
        ("clusters/blue/values.yaml", &values("Retain")),
        ("clusters/green/storage.yaml", &from_config),
        ("clusters/green/values.yaml", &values("Delete")),
    ]);
    assert_eq!(folder.findings(".", 0), [""; 0]);
    folder.write("clusters/blue/values.yaml", &values("Keep"));
    assert_eq!(folder.findings(".", 1), ["./storage/class.yaml:5 invalid-value"]);
    folder.write(".git/HEAD", "");
    assert_eq!(folder.findings("clusters/blue", 1), ["storage/class.yaml:5 invalid-value"]);
    assert_eq!(folder.findings("clusters/green", 0), [""; 0]);
}

#[test]
fn a_folder_that_flux_delivers_unchanged_is_judged_once() {
    let plain = kustomization("null");
    let folder = Folder::with(&[("storage/a.yaml", GOOD), ("cluster/a.yaml", &plain), (".git/HEAD", "")]);
    assert_eq!(folder.json(".", 0)["objects"], 2);
    assert_eq!(folder.json("cluster", 0)["objects"], 2);
}

#[test]
fn a_variable_is_missing_only_if_every_source_of_values_is_at_hand() {
    let folder =
        Folder::with(&[("storage/class.yaml", CLASS), ("flux.yaml", &kustomization("{substitute: {OTHER: x}}"))]);
    assert_eq!(folder.findings(".", 1), ["./storage/class.yaml:5 bad-variable"]);
    folder.write(
        "flux.yaml",
        &kustomization("{substitute: {OTHER: x}, substituteFrom: [{kind: ConfigMap, name: elsewhere}]}"),
    );
    assert_eq!(folder.findings(".", 0), [""; 0]);
}

#[test]
fn a_value_from_a_secret_reaches_no_finding() {
    let folder = Folder::with(&[
        ("storage/class.yaml", CLASS),
        ("flux.yaml", &kustomization("{substituteFrom: [{kind: Secret, name: values}]}")),
        ("values.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: values}, stringData: {POLICY: hunter2}}"),
    ]);
    assert!(!folder.check(".", 0).contains("hunter2"));
}
