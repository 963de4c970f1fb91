use std::collections::HashSet;

use dunnage_manifest::{Node, Object};

use crate::model::Set;
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "duplicate-name",
    about: "Two containers or volumes of a pod, or two ports, mounts or variables of a container, have one \
            name or path. Server-side apply refuses even those that an older client lets through.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - {name: driver, image: example.com/driver:v1}
-    - {name: driver, image: example.com/metrics:v1}
+    - {name: metrics, image: example.com/metrics:v1}
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for workload in &set.workloads {
        let object = workload.object;
        unique(out, object, "container", object.containers().map(|it| &it["name"]));
        unique(out, object, "volume", each(&workload.spec["volumes"], "name"));
        for container in object.containers() {
            unique(out, object, "port", each(&container["ports"], "name"));
            unique(out, object, "mount", each(&container["volumeMounts"], "mountPath"));
            unique(out, object, "variable", each(&container["env"], "name"));
        }
    }
}

fn each<'a>(list: &'a Node, key: &'static str) -> impl Iterator<Item = &'a Node> {
    list.items().iter().map(move |item| &item[key])
}

fn unique<'a>(out: &mut Sink<'_>, object: &Object, what: &str, names: impl Iterator<Item = &'a Node>) {
    let mut seen = HashSet::new();
    for name in names.filter(|name| !name.text().is_empty() && !seen.insert(name.text())) {
        let message = format!("the {what} `{}` is there twice", name.text());
        out.add(Severity::error_if(what != "variable"), object, name, &message, "remove one, or rename it");
    }
}
