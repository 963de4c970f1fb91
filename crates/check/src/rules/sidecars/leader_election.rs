use dunnage_catalog::Role;

use crate::Rule;
use crate::model::Set;
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "leader-election",
    about: "Several copies of a controller run without electing a leader, so all act on each volume at \
            once; or one that serves its own node elects a leader, so the other nodes go unserved.",
    example: "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: snapshots}
 spec:
   replicas: 2
   selector: {matchLabels: {app: snapshots}}
   template:
     metadata: {labels: {app: snapshots}}
     spec:
       containers:
         - name: controller
           image: registry.k8s.io/sig-storage/snapshot-controller:v8.6.0
+          args: [--leader-election]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for (workload, container) in set.containers().filter(|(_, it)| it.role() != Some(Role::Driver)) {
        let Some(invocation) = container.invocation() else { continue };
        let Some(flag) =
            ["leader-election", "enable-leader-election"].into_iter().find(|it| invocation.release.flag(it).is_some())
        else {
            continue;
        };
        let has_copies = workload.is_daemon_set() || workload.replicas().is_some_and(|replicas| replicas > 1);
        let at = container.word_or_name(invocation.argument(flag).map(|argument| argument.index));
        match (invocation.enabled(flag), invocation.enabled("node-deployment")) {
            (Some(false), Some(false)) if has_copies => {
                let message = format!("several copies of `{}` run, and elect no leader", container.name());
                out.warning(
                    workload.object,
                    at,
                    &message,
                    &format!("pass `--{flag}`, and let its account write leases"),
                );
            }
            (Some(true), Some(true)) if has_copies => {
                let message =
                    format!("`{}` serves only its own node, but waits to be the leader of all", container.name());
                out.warning(workload.object, at, &message, &format!("remove `--{flag}`"));
            }
            _ => {}
        }
    }
}
