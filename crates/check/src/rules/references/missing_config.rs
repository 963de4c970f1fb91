use std::collections::HashSet;

use super::{Reference, uses};
use crate::model::{SECRET, Set};
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "missing-config",
    about: "A pod needs a ConfigMap or a Secret that is not there, so it never starts. A missing pull Secret \
            only fails if the registry asks for it.",
    example: "
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: driver-config}
 ---
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - name: driver
       image: example.com/driver:v1
-      envFrom: [{configMapRef: {name: driver-conf}}]
+      envFrom: [{configMapRef: {name: driver-config}}]
",
    check,
};

/// The cluster puts these into every namespace.
const PROVIDED: [&str; 2] = ["kube-root-ca.crt", "openshift-service-ca.crt"];

fn check<'a>(set: &Set<'a>, out: &mut Sink<'_>) {
    for workload in &set.workloads {
        let (from, namespace) = (workload.object, workload.namespace);
        let mut seen = HashSet::new();
        for used in uses::of(workload).iter().filter(|used| !used.is_optional) {
            let (kind, at, name) = (used.kind, used.name, used.name.text());
            if !PROVIDED.contains(&name) && seen.insert((kind, name)) {
                Reference { from, at, kind, namespace, name }.follow(set, out, Some(Severity::Note), Severity::Error);
            }
        }
        for at in workload.spec["imagePullSecrets"].items().iter().map(|secret| &secret["name"]) {
            Reference { from, at, kind: SECRET, namespace, name: at.text() }.follow(set, out, None, Severity::Warning);
        }
    }
}
