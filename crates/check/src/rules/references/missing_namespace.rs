use std::collections::HashSet;

use super::Reference;
use crate::model::{NAMESPACE, Set};
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "missing-namespace",
    about: "Objects, or a sidecar's leader lease, go into a namespace that is not there.",
    example: "
 apiVersion: v1
 kind: Namespace
 metadata: {name: storage}
 ---
 apiVersion: v1
 kind: ServiceAccount
-metadata: {name: driver, namespace: storge}
+metadata: {name: driver, namespace: storage}
",
    check,
};

const BUILT_IN: [&str; 4] = ["default", "kube-system", "kube-public", "kube-node-lease"];

fn check<'a>(set: &Set<'a>, out: &mut Sink<'_>) {
    let homes = set.objects.iter().filter(|_| !set.context.installed);
    let homes = homes.filter_map(|&object| Some((object, &object["metadata"]["namespace"], set.namespace(object)?)));
    let leases = set.containers().filter(|(_, it)| it.release.is_some() && !it.has_own_kubeconfig()).filter_map(
        |(workload, container)| {
            container.invocation().filter(|it| it.enabled("leader-election") == Some(true))?;
            let lease = container.flag("leader-election-namespace")?;
            Some((workload.object, lease.node, lease.value))
        },
    );
    let mut seen = HashSet::from(BUILT_IN);
    for (from, at, name) in homes.chain(leases).filter(|(_, _, name)| seen.insert(*name)) {
        let reference = Reference { from, at, kind: NAMESPACE, namespace: None, name };
        reference.follow(set, out, Some(Severity::Note), Severity::Error);
    }
}
