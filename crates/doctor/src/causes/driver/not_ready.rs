//! A driver's pod cannot be placed, cannot start, or never becomes ready.

use crate::causes::prelude::*;

pub fn explain(world: &World, part: &Part, pod: &Pod) -> Option<Fault> {
    let since = pod.unready_since();
    let describe = kubectl("describe", &pod.id());
    if let Some(reasons) = pod.unschedulable() {
        // A spare replica that waits for a second node harms nothing.
        let matters = part.is_node_plugin() || !part.has_ready_pod();
        let fault = part.fault("driver-unschedulable", "has a pod that fits on no node").seen(reasons);
        let fault = fault.help("give it the tolerations, selector or room that the scheduler asks for");
        return (matters && world.has_lasted(since)).then(|| fault.next(describe));
    }
    let mut waits = pod.containers().filter_map(|container| container.state.waiting.as_ref());
    let misconfigured = waits.find(|it| it.reason.starts_with("CreateContainer")).map(|it| &it.message);
    let warnings = part.workload.events.iter().filter(|it| it.involved_object.uid == pod.metadata.uid);
    let warning = warnings.max_by_key(|event| event.last_seen());
    let unmounted =
        warning.filter(|it| it.reason == "FailedMount" && pod.awaits_mounts() && it.message.contains("not found"));
    let obstacle = misconfigured.or(unmounted.map(|event| &event.message));
    let fault = part
        .fault("driver-not-ready", "does not become ready")
        .seen(format!("{} has not been ready for {}", pod.id(), world.ago(since)))
        .seen_if(obstacle.or(warning.map(|event| &event.message)))
        .help("the pod's events and logs say what it waits for")
        .next(describe);
    (world.is_overdue(since) || (obstacle.is_some() && world.has_lasted(since))).then_some(fault)
}
