//! A deleted claim stays while a pod names it, or a finalizer holds it.

use crate::causes::prelude::*;

pub fn explain(world: &World, claim: &Claim) -> Option<Fault> {
    let since = claim.metadata.deletion_timestamp;
    let waited = format!("it was deleted {} ago", world.ago(since));
    let mut pods = world.users(claim).iter().filter(|pod| pod.node().is_some());
    let staying = pods.clone().find(|pod| !pod.metadata.is_deleted()).filter(|_| world.has_lasted(since));
    if let Some(pod) = staying.or_else(|| pods.find(|pod| world.is_overdue(pod.metadata.deletion_timestamp))) {
        let state =
            if pod.metadata.is_deleted() { "Terminating".to_owned() } else { format!("{:?}", pod.status.phase) };
        let fault = Fault::new(
            "claim-in-use",
            LinkKind::Pod,
            claim.id(),
            "the claim stays Terminating because a pod still names it",
        )
        .seen(waited)
        .seen(format!("{} is {state}", pod.id()))
        .help("the claim, and with a Delete policy its data, goes when that pod does; copy out what you need first")
        .next(kubectl("describe", &pod.id()));
        return Some(fault.warning());
    }
    let fault = Fault::new(
        "claim-finalizer",
        LinkKind::Claim,
        claim.id(),
        "the claim stays Terminating because of a finalizer",
    )
    .seen(waited)
    .seen(format!("its finalizers are {}", claim.metadata.finalizers.join(", ")))
    .help("find the controller that owns the finalizer, and what it waits for, such as a snapshot in progress")
    .next(kubectl("describe", &claim.id()));
    (world.is_overdue(since) && world.users(claim).is_empty()).then(|| fault.warning())
}
