use std::collections::HashMap;

use dunnage_manifest::{Entry, Object};

use crate::Rule;
use crate::model::{SNAPSHOT_CLASS, STORAGE_CLASS, Set};
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "default-class",
    about: "Two StorageClasses are the default. Kubernetes takes the newer, so making either again changes \
            where new claims go. With two default snapshot classes for one driver, a snapshot that names \
            none fails.",
    example: "
 apiVersion: storage.k8s.io/v1
 kind: StorageClass
 metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}
 provisioner: disk.example.com
 ---
 apiVersion: storage.k8s.io/v1
 kind: StorageClass
-metadata: {name: shared, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}
+metadata: {name: shared}
 provisioner: files.example.com
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let mut others = set.context.facts.default_classes.iter().map(String::as_str);
    let in_cluster = others.find(|name| set.find(STORAGE_CLASS, None, name).is_none());
    // A StorageClass has no `driver`, so all of them compete under the empty name.
    let mut defaults: HashMap<&str, &str> = in_cluster.map(|name| ("", name)).into_iter().collect();
    for class in set.of(STORAGE_CLASS).chain(set.of(SNAPSHOT_CLASS)) {
        let Some(mark) = default_mark(class) else { continue };
        let first = *defaults.entry(class["driver"].text()).or_insert(class.name());
        if first != class.name() {
            let message = format!("both `{first}` and `{}` are the default", class.name());
            out.warning(class, mark, &message, "remove the annotation from one of them");
        }
    }
}

fn default_mark(class: &Object) -> Option<&Entry> {
    let annotations = class["metadata"]["annotations"].entries();
    annotations.iter().find(|it| it.key.ends_with("kubernetes.io/is-default-class") && it.value.text() == "true")
}
