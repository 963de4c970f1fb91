//! The class waits for the scheduler's choice of node, and the pod never met the scheduler.

use crate::causes::prelude::*;

pub fn explain(world: &World, claim: &Claim) -> Option<Fault> {
    let class = world.class_of(claim).filter(|_| !world.is_ordered(claim))?;
    let pod = world.users(claim).iter().find(|pod| pod.is_active() && pod.node().is_some())?;
    // The lists were read at different moments, so a pod may be ahead of its claim.
    if !world.has_lasted(pod.waiting_since()) || claim.spec.volume_name.is_some() {
        return None;
    }
    let node = pod.node()?;
    let message = "the pod sets nodeName, so the scheduler never asks for its volume";
    let fault = Fault::new("scheduler-bypassed", LinkKind::Pod, pod.id(), message)
        .seen(format!("class {} binds at WaitForFirstConsumer", class.name()))
        .seen(format!("{} has no selected node", claim.id()))
        .help(format!("replace nodeName with a selector:\nnodeSelector: {{kubernetes.io/hostname: {node}}}"))
        .next(kubectl("get -o yaml", &pod.id()));
    Some(fault)
}
