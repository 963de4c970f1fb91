use std::collections::HashMap;

use super::ports::{HostPort, addresses_overlap, host_ports};
use crate::model::{Placement, Set, Workload, cite};
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "host-port-clash",
    about: "Two workloads that can share a node take one of its ports, by `ports`, by an argument or by a \
            sidecar's default. One of the two stays Pending, or crashes.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: disks}
 spec:
   hostNetwork: true
   containers: [{name: driver, image: example.com/disks:v1, ports: [{containerPort: 9808}]}]
 ---
 apiVersion: v1
 kind: Pod
 metadata: {name: files}
 spec:
   hostNetwork: true
-  containers: [{name: driver, image: example.com/files:v1, ports: [{containerPort: 9808}]}]
+  containers: [{name: driver, image: example.com/files:v1, ports: [{containerPort: 9809}]}]
",
    check,
};

/// How many earlier users of a port each workload is compared with.
const MOST_RIVALS: usize = 16;

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let mut taken: HashMap<(i64, &str), Vec<(&Workload<'_>, HostPort<'_>)>> = HashMap::new();
    for workload in set.workloads.iter().filter(|workload| workload.replicas() != Some(0)) {
        for port in host_ports(workload) {
            let rivals = taken.entry((port.number, port.protocol)).or_default();
            let overlapping =
                rivals.iter().take(MOST_RIVALS).filter(|(_, it)| addresses_overlap(it.address, port.address));
            let clashes = overlapping.filter_map(|(rival, _)| Some((severity(workload, rival)?, rival)));
            if let Some((severity, rival)) = clashes.min_by_key(|(severity, _)| *severity) {
                let message = format!("port {} of the node is also taken by {}", port.number, rival.object.id());
                let help = format!("move this or {} to another port, with its probes", cite(rival.object));
                out.add(severity, workload.object, port.node, &message, &help);
            }
            rivals.push((workload, port));
        }
    }
}

/// None if the two never meet.
fn severity(one: &Workload<'_>, other: &Workload<'_>) -> Option<Severity> {
    let (ours, theirs) = (Placement::of(one)?, Placement::of(other)?);
    let can_meet =
        one.is_windows() == other.is_windows() && one.object.id() != other.object.id() && ours.overlaps(&theirs);
    let must_meet = one.is_daemon_set() && other.is_daemon_set() && ours.is_everywhere() && theirs.is_everywhere();
    can_meet.then_some(Severity::error_if(must_meet))
}
