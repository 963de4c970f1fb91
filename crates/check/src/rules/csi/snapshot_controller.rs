use dunnage_catalog::Role;
use dunnage_manifest::ObjectId;

use crate::Rule;
use crate::model::Set;
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "snapshot-controller",
    about: "A cluster gets a second snapshot controller, as happens when two drivers each bundle one. Unless \
            they share a lease, both act on every snapshot.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: snapshot-controller}
 spec:
   containers: [{name: controller, image: registry.k8s.io/sig-storage/snapshot-controller:v8.6.0}]
----
-apiVersion: v1
-kind: Pod
-metadata: {name: csi-snapshot-controller}
-spec:
-  containers: [{name: controller, image: registry.k8s.io/sig-storage/snapshot-controller:v8.4.0}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let mut first: Option<ObjectId> = set.context.facts.snapshot_controller.clone();
    for (workload, container) in set.containers() {
        if container.role() != Some(Role::SnapshotController)
            || container.has_own_kubeconfig()
            || workload.replicas() == Some(0)
        {
            continue;
        }
        let first = first.get_or_insert_with(|| workload.object.id());
        if *first != workload.object.id() {
            let message = format!("{first} is a snapshot controller already");
            out.warning(
                workload.object,
                container.image(),
                &message,
                "keep one for the whole cluster; in a Stack, `omit` leaves this one out",
            );
        }
    }
}
