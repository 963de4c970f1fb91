//! A driver's container keeps ending.

use crate::causes::prelude::*;

/// Sidecars often end once while they wait for the driver to start.
const RESTARTS: u32 = 2;

pub fn explain(world: &World, part: &Part, pod: &Pod) -> Option<Fault> {
    let is_down = |it: &&ContainerStatus| {
        let is_backing_off = it.state.waiting.as_ref().is_some_and(|it| it.reason == "CrashLoopBackOff");
        let has_failed = it.state.terminated.as_ref().is_some_and(|end| end.exit_code != 0);
        (is_backing_off || has_failed) && (it.restart_count >= RESTARTS || world.is_overdue(pod.unready_since()))
    };
    // Sidecars end when the driver does, so its own container is the likelier cause.
    let container = pod.containers().filter(is_down).min_by_key(|it| part.is_sidecar(&it.name))?;
    let end = container.state.terminated.as_ref().or(container.last_state.terminated.as_ref());
    let said = part.workload.logs.iter().find(|it| it.pod == pod.metadata.name && it.container == container.name);
    let help = match end.map(|end| end.reason.as_str()) {
        Some("OOMKilled") => "raise the container's memory limit",
        _ => "its log says why",
    };
    let fault = part
        .fault("driver-crashing", format!("keeps crashing, in its container `{}`", container.name))
        .seen(format!("{} has restarted it {} times", pod.id(), container.restart_count))
        .seen_if(end.map(|end| format!("it last ended with status {} ({})", end.exit_code, end.reason)))
        .seen_if(said.map(|line| format!("its log: {}", line.text)))
        .help(help)
        .next(super::logs(pod, &container.name));
    world.has_lasted(pod.unready_since()).then_some(fault)
}
