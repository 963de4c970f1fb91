use dunnage_manifest::embedded_objects;

use crate::Rule;
use crate::model::{CSI_DRIVER, RESOURCE_SET, STORAGE_CLASS, Set, Workload, carriers};
use crate::sink::{Sink, key};

pub const RULE: Rule = Rule {
    name: "apply-once",
    about: "A ClusterResourceSet delivers storage with `ApplyOnce`, which is the default. No later change, \
            such as a new image, ever reaches a cluster that it has served.",
    example: "
 apiVersion: addons.cluster.x-k8s.io/v1beta2
 kind: ClusterResourceSet
 metadata: {name: storage}
 spec:
+  strategy: Reconcile
   clusterSelector: {matchLabels: {storage: disks}}
   resources: [{kind: ConfigMap, name: storage}]
 ---
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: storage}
 data:
   driver.yaml: |
     apiVersion: storage.k8s.io/v1
     kind: CSIDriver
     metadata: {name: disk.example.com}
",
    check,
};

fn check<'a>(set: &Set<'a>, out: &mut Sink<'_>) {
    for object in set.of(RESOURCE_SET).filter(|it| matches!(it["spec"]["strategy"].text(), "" | "ApplyOnce")) {
        let mut delivered = carriers(set, object).flat_map(|carrier| embedded_objects(carrier).objects);
        let is_storage = delivered.any(|it| {
            let runs_driver = Workload::new(&it, None).is_some_and(|it| it.running().any(|it| it.program.is_some()));
            runs_driver || CSI_DRIVER.describes(&it) || STORAGE_CLASS.describes(&it)
        });
        if is_storage {
            let help = "write `strategy: Reconcile`; the field cannot change, so replace an existing set";
            out.warning(object, key(&object["spec"], "strategy"), "`ApplyOnce` never upgrades the driver", help);
        }
    }
}
