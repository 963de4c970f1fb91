use super::Reference;
use crate::model::{PRIORITY_CLASS, Set, is_known};
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "missing-priority-class",
    about: "A pod's PriorityClass is not there, so no pod is made. Only two may begin with `system-`.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
-  priorityClassName: system-critical
+  priorityClassName: system-node-critical
   containers: [{name: driver, image: example.com/driver:v1}]
",
    check,
};

const BUILT_IN: [&str; 2] = ["system-node-critical", "system-cluster-critical"];

fn check<'a>(set: &Set<'a>, out: &mut Sink<'_>) {
    for workload in &set.workloads {
        let (from, at) = (workload.object, &workload.spec["priorityClassName"]);
        let Some(name) = at.as_str().filter(|name| is_known(name) && !BUILT_IN.contains(name)) else {
            continue;
        };
        if name.starts_with("system-") {
            let help = dunnage_manifest::suggestion(name, BUILT_IN);
            out.error(from, at, &format!("there can be no PriorityClass `{name}`"), &help);
        } else {
            Reference { from, at, kind: PRIORITY_CLASS, namespace: None, name }.follow(set, out, None, Severity::Error);
        }
    }
}
