//! The scheduler gives a reason to do with storage that no object shows.

use crate::causes::prelude::*;
use crate::causes::{claim, complaint};

pub fn explain(world: &World, used: &Use) -> Option<Fault> {
    let (pod, reasons, claim) = (used.pod, used.pod.unschedulable()?, used.claim?);
    let is_pending = claim.status.phase == Phase::Pending;
    let class = Class::id_of(claim.class().unwrap_or_default());
    let fault = if is_pending && reasons.contains("did not have enough free storage") {
        let asked = format!("{} asks for {}", claim.id(), claim.request().storage);
        complaint::capacity_exhausted(class, world.provisioner_of(claim)?).seen(asked)
    } else if is_pending && reasons.contains("find available persistent volumes to bind") {
        match world.provisioner_of(claim) {
            None => claim::no_matching_volume(claim),
            Some(_) => Fault::new(
                "wrong-zone",
                LinkKind::Class,
                class.clone(),
                "the class allows no node that the pod can run on",
            )
            .help("widen the class's allowedTopologies, or the pod's selector")
            .next(kubectl("get -o yaml", &class)),
        }
    } else if reasons.contains("exceed max volume count") {
        Fault::new(
            "attach-limit",
            LinkKind::Node,
            CsiDriver::id_of(used.driver().or(world.provisioner_of(claim))?),
            "the nodes have no slot left for another disk",
        )
        .help("add nodes, or larger ones")
        .next("kubectl get csinodes -o yaml")
    } else if reasons.contains("ReadWriteOncePod") && claim.spec.access_modes == [AccessMode::ReadWriteOncePod] {
        let holder = world.users(claim).iter().find(|other| other.is_active() && other.node().is_some())?;
        Fault::new(
            "claim-exclusive",
            LinkKind::Claim,
            claim.id(),
            "the claim is ReadWriteOncePod, and another pod has it",
        )
        .seen(format!("{} uses it", holder.id()))
        .help("stop that pod first; for a Deployment, use the Recreate strategy")
        .next(kubectl("describe", &holder.id()))
    } else {
        return None;
    };
    Some(fault.seen(format!("the scheduler, of {}: {reasons}", pod.id())))
}
