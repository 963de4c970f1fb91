use dunnage_catalog::program::ProblemKind;

use crate::Rule;
use crate::model::Set;
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "deprecated-flag",
    about: "A sidecar still accepts a flag, and a later version may not.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - name: liveness
       image: registry.k8s.io/sig-storage/livenessprobe:v2.19.0
-      args: [--health-port=9808]
+      args: [--http-endpoint=:9808]
       volumeMounts: [{name: socket, mountPath: /run/csi}]
   volumes: [{name: socket, hostPath: {path: /run/driver}}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for (workload, container) in set.containers().filter(|_| !set.context.installed) {
        let Some(invocation) = container.invocation() else { continue };
        for problem in invocation.problems() {
            if let ProblemKind::Deprecated { since, instead } = problem.kind {
                let message =
                    format!("`--{}` is deprecated since {} {since}", problem.name, invocation.release.program.name);
                let help = instead.map_or("remove it".to_owned(), |flag| format!("use `--{flag}`"));
                out.note(workload.object, container.word_or_name(problem.index), &message, &help);
            }
        }
    }
}
