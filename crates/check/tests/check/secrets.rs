//! No finding shows a secret, in its message, its help or its excerpt.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::offline;

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - name: c\n    image: i\n";
const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n";

#[track_caller]
fn assert_hides(text: &str, secret: &str) {
    let findings = offline(text).findings;
    assert!(!findings.is_empty(), "{text}");
    assert!(!format!("{findings:?}").contains(secret), "{findings:#?}");
}

#[test]
fn not_from_a_secret() {
    for fault in [
        "data:\n  a: hunter2!",
        "stringData:\n  a: hunter2\n  a: hunter2",
        "stringdata: {a: hunter2}",
        "stringData:\n  a: [hunter2]",
        "stringData:\n  a: hunter2: x",
        "stringData:\n  a: \"hunter2",
        "stringData:\n\ta: hunter2",
        "stringData:\n  a: *hunter2",
        "stringData:\n  a: !!binary hunter2!",
    ] {
        assert_hides(&format!("{SECRET}{fault}\n"), "hunter2");
    }
    assert_hides("{apiVersion: v1, kind: Secrt, metadata: {name: s}, stringData: {a: hunter2}}", "hunter2");
}

#[test]
fn not_from_a_container() {
    for fault in [
        "    args: [--password=\"hunter2\"]",
        "    args:\n    - --password hunter2",
        "    args:\n    - --url='https://me:hunter2@example.com'",
        "    env:\n    - name: DB_PASSWORD\n      vaule: hunter2",
        "    env:\n    - name: token\n      value: hunter2$(NONE)",
        "    apiKey: hunter2",
        "    tty: 1 # the password is hunter2",
    ] {
        assert_hides(&format!("{POD}{fault}\n"), "hunter2");
    }
    assert_hides(&format!("{POD}    env:\n    - name: DB_PASSWORD\n      value: 271828\n"), "271828");
    assert_hides(&format!("{POD}    args:\n    - --password\n    - 271828\n"), "271828");
}

#[test]
fn not_from_a_neighbour_on_the_same_line() {
    let secret = r#"{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s"},"stringData":{"a":"hunter2"}}"#;
    let broken = r#"{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"N"}}"#;
    assert_hides(&format!("[{secret},{broken}]"), "hunter2");
    assert_hides(&format!("[{broken},{secret}]"), "hunter2");
}

#[test]
fn not_from_manifests_inside_another_object() {
    let inner = format!("{SECRET}stringData: {{a: hunter2}}\n---\n{POD}    tyy: true\n");
    let encoded = BASE64_STANDARD.encode(&inner);
    assert_hides(&format!("{SECRET}data:\n  all: {encoded}\n"), &encoded[..20]);
    assert_hides(&format!("{}data:\n  all: {inner:?}\n", SECRET.replace("Secret", "ConfigMap")), "hunter2");
}

#[test]
fn not_from_a_class_parameter() {
    let class = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: c}\nprovisioner: nfs.csi.k8s.io\n";
    assert_hides(&format!("{class}parameters:\n  password: hunter2\n"), "hunter2");
    assert_hides(&format!("{class}mountOptions: user=me,password=hunter2\n"), "hunter2");
}
