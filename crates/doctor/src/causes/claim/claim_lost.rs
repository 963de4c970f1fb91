//! The claim's volume was deleted from under it.

use crate::causes::prelude::*;

pub fn explain(_: &World, claim: &Claim) -> Option<Fault> {
    let volume = claim.spec.volume_name.as_deref().unwrap_or_default();
    let fault = Fault::new(
        "claim-lost",
        LinkKind::Volume,
        claim.id(),
        format!("the claim has lost its volume {volume}"),
    )
    .seen("its phase is Lost: the PersistentVolume was deleted, or bound to another claim")
    .help(
        "if the disk still exists, create a PersistentVolume of the same name for it; otherwise restore from a backup",
    )
    .next(kubectl("describe", &claim.id()));
    Some(fault)
}
