//! Nothing provisions for the claim, and no existing volume suits it.

use crate::causes::prelude::*;

pub fn explain(world: &World, claim: &Claim) -> Option<Fault> {
    let is_static = claim.class() == Some("") || world.class_of(claim).is_some_and(|it| !it.provisions());
    let since = world.needed_since(claim)?;
    let is_unmatched = world.record.volumes.is_some() && !world.has_free_volume_for(claim);
    (is_static && is_unmatched && claim.spec.volume_name.is_none() && world.has_lasted(Some(since)))
        .then(|| fault(claim))
}

pub fn fault(claim: &Claim) -> Fault {
    let (size, modes) = (&claim.request().storage, &claim.spec.access_modes);
    let why = match claim.class() {
        Some("") => "its storageClassName is \"\", which turns provisioning off; leave it out to get the default class",
        _ => "its class has no provisioner",
    };
    Fault::new("no-matching-volume", LinkKind::Volume, claim.id(), "no Available volume suits the claim")
        .seen(format!("it asks for {size}, {:?}, {:?}", modes.iter().format(" and "), claim.spec.volume_mode))
        .seen(why)
        .help("create a PersistentVolume of that class, size and mode that the pod's nodes can reach")
        .next("kubectl get pv")
}
