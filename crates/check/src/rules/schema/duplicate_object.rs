use std::collections::HashMap;

use dunnage_manifest::Span;

use crate::model::{Kind, Set, cite};
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "duplicate-object",
    about: "Two objects have one kind, namespace and name, so the later replaces the earlier. Exact copies \
            are only noted.",
    example: "
 apiVersion: storage.k8s.io/v1
 kind: StorageClass
 metadata: {name: fast}
 provisioner: disk.example.com
 ---
 apiVersion: storage.k8s.io/v1
 kind: StorageClass
-metadata: {name: fast}
+metadata: {name: shared}
 provisioner: files.example.com
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let mut seen = HashMap::new();
    for &object in set.objects.iter().filter(|object| !object.name().is_empty()) {
        let identity = (Kind::of(object), set.namespace(object), object.name());
        let first = *seen.entry(identity).or_insert(object);
        if std::ptr::eq(first, object) {
            continue;
        }
        let (severity, how) = match first == object {
            true => (Severity::Note, "twice"),
            false => (Severity::Error, "twice, in different ways"),
        };
        let message = format!("{} is defined {how}", object.id());
        let help = format!("keep either this or {}, or rename one; `--each` judges paths apart", cite(first));
        out.add(severity, object, Span::NONE, &message, &help);
    }
}
