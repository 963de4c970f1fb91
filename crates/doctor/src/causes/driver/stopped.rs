//! A workload has no pods: it is scaled to zero, or the API server refuses them.

use crate::causes::prelude::*;

pub fn explain(world: &World, part: &Part) -> Option<Fault> {
    let object = part.object();
    if object["spec"]["replicas"].as_i64() == Some(0) {
        let fault = part.fault("driver-stopped", "is scaled to zero").seen("its spec.replicas is 0");
        return Some(
            fault.help("scale it up, unless it was stopped on purpose").next(kubectl("scale --replicas=1", &part.id())),
        );
    }
    let has_none = part.workload.pods.as_ref().is_some_and(Vec::is_empty);
    let refusals = part.workload.events.iter().filter(|event| event.reason == "FailedCreate");
    let refusal = refusals.max_by_key(|event| event.last_seen()).filter(|_| has_none)?;
    let fault = part
        .fault("driver-refused", "has no pods, because the API server refuses them")
        .seen(&refusal.message)
        .help("mend what the refusal names: often a Pod Security level, a quota or a missing ServiceAccount")
        .next(kubectl("describe", &part.id()));
    world.has_lasted(object["metadata"]["creationTimestamp"].text().parse().ok()).then_some(fault)
}
