use dunnage_manifest::{Existence, Node};

use crate::Rule;
use crate::model::{NAMESPACE, Set, Workload};
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "pod-security",
    about: "A pod is privileged or reaches into its node, in a namespace that enforces the `baseline` or \
            `restricted` standard. Its workload is accepted, and no pod is ever made. The API server's \
            own configuration can exempt a namespace, so this is a warning.",
    example: "
 apiVersion: v1
 kind: Namespace
 metadata:
   name: storage
-  labels: {pod-security.kubernetes.io/enforce: baseline}
+  labels: {pod-security.kubernetes.io/enforce: privileged}
 ---
 apiVersion: v1
 kind: Pod
 metadata: {name: driver, namespace: storage}
 spec:
   containers: [{name: driver, image: example.com/driver:v1, securityContext: {privileged: true}}]
",
    check,
};

const ENFORCE: &str = "pod-security.kubernetes.io/enforce";

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for workload in &set.workloads {
        let Some((name, (what, node))) = workload.namespace.zip(beyond_baseline(workload)) else {
            continue;
        };
        let Existence::Present(namespace) = set.resolve(NAMESPACE, None, name) else { continue };
        if let Some(level @ ("baseline" | "restricted")) = namespace.label(ENFORCE) {
            let message = format!("the namespace `{name}` enforces `{level}`, which forbids `{what}`");
            out.warning(workload.object, node, &message, &format!("label the namespace `{ENFORCE}: privileged`"));
        }
    }
}

fn beyond_baseline<'a>(workload: &Workload<'a>) -> Option<(&'static str, &'a Node)> {
    let spec = workload.spec;
    let privileges = workload.containers.iter().map(|it| ("privileged", &it.node["securityContext"]["privileged"]));
    let sharing = ["hostNetwork", "hostPID", "hostIPC"].map(|name| (name, &spec[name]));
    let switched_on = privileges.chain(sharing).find(|(_, node)| node.as_bool() == Some(true));
    switched_on.or_else(|| spec["volumes"].items().iter().find_map(|it| Some(("hostPath", it.get("hostPath")?))))
}
