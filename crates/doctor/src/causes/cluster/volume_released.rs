//! A retained volume has outlived its claim, and nothing can use it.

use crate::causes::prelude::*;

pub fn explain(world: &World, volume: &Volume) -> Option<Fault> {
    let since = volume.status.last_phase_transition_time;
    let is_kept = volume.status.phase == Phase::Released && volume.policy() == ReclaimPolicy::Retain;
    let claim = volume.spec.claim_ref.as_ref().filter(|_| is_kept && world.is_overdue(since))?;
    let object = match volume.spec.storage_class_name.as_str() {
        "" => volume.id(),
        class => Class::id_of(class),
    };
    let fault = Fault::new("volume-released", LinkKind::Volume, object, "retained volumes have outlived their claims")
        .seen(format!("{} ({}) lost claim {}/{} {} ago", volume.id(), volume.spec.capacity.storage, claim.namespace, claim.name, world.ago(since)))
        .help("to use the data, remove the volume's spec.claimRef and claim it by name; to give it up, set its reclaim policy to Delete")
        .next(kubectl("describe", &volume.id()));
    Some(fault.severity(dunnage_check::Severity::Note))
}
