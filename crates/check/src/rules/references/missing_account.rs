use super::Reference;
use crate::model::{ACCOUNT, Set};
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "missing-account",
    about: "A pod's ServiceAccount is not there, so no pod is made.",
    example: "
+apiVersion: v1
+kind: ServiceAccount
+metadata: {name: driver}
+---
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   serviceAccountName: driver
   containers: [{name: driver, image: example.com/driver:v1}]
",
    check,
};

fn check<'a>(set: &Set<'a>, out: &mut Sink<'_>) {
    for workload in &set.workloads {
        let (name, at) = workload.account();
        if name != "default" {
            let reference = Reference { from: workload.object, at, kind: ACCOUNT, namespace: workload.namespace, name };
            reference.follow(set, out, Some(Severity::Warning), Severity::Error);
        }
    }
}
