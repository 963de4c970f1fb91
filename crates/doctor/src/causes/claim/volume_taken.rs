//! The claim names a volume that is missing, another claim's, or unsuitable.

use crate::causes::prelude::*;

pub fn explain(world: &World, claim: &Claim) -> Option<Fault> {
    let name = claim.spec.volume_name.as_ref().filter(|_| world.record.volumes.is_some())?;
    if !world.has_lasted(claim.metadata.creation_timestamp) {
        return None;
    }
    let id = ObjectId::new("", "PersistentVolume", None, name);
    let fault = |what: &str| {
        Fault::new("volume-unavailable", LinkKind::Volume, id.clone(), format!("volume {name} {what}"))
            .seen(format!("{} names it in volumeName", claim.id()))
    };
    let Some(volume) = world.volume(name) else {
        return Some(
            fault("does not exist")
                .help("create it, or make the claim again without volumeName")
                .next("kubectl get pv"),
        );
    };
    let is_other = |to: &&Reference| match to.uid.as_str() {
        "" => Claim::id_of(&to.namespace, &to.name) != claim.id(),
        uid => uid != claim.metadata.uid,
    };
    let fault = match volume.spec.claim_ref.as_ref().filter(is_other) {
        Some(to) if volume.status.phase == Phase::Released => fault("is still reserved for a claim that was deleted")
            .seen(format!("it is Released, and holds the data of {}/{}", to.namespace, to.name))
            .help("if the new claim should have that data, remove the volume's spec.claimRef"),
        Some(to) => fault(&format!("belongs to claim {}/{}", to.namespace, to.name))
            .help("a volume has one claim; use that claim, or another volume"),
        None if volume.spec.claim_ref.is_none() && !volume.suits(claim) => {
            fault("does not suit the claim that names it")
                .help("the class and volume mode must be the same, and the volume must have the size and access modes")
        }
        None => return None,
    };
    Some(fault.next(kubectl("describe", &id)))
}
