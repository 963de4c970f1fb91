//! The snapshot or claim to copy from is missing, or is in trouble itself.

use crate::causes::prelude::*;

pub fn explain(world: &World, claim: &Claim) -> Option<Fault> {
    let source = claim.spec.data_source_ref.as_ref().filter(|it| it.namespace.is_empty())?;
    let (namespace, name) = (&*claim.metadata.namespace, &*source.name);
    let id = match source.kind.as_str() {
        "VolumeSnapshot" => match world.snapshot(namespace, name) {
            Some(snapshot) => return crate::causes::of_snapshot(world, snapshot),
            None => world.record.snapshots.as_ref().map(|_| Snapshot::id_of(namespace, name))?,
        },
        "PersistentVolumeClaim" if world.claim(namespace, name).is_none() => Claim::id_of(namespace, name),
        _ => return None,
    };
    let fault = Fault::new("source-missing", LinkKind::Claim, id.clone(), format!("there is no {id} to copy from"))
        .seen(format!("{} names it as its dataSource", claim.id()))
        .help("the source must be in the claim's own namespace")
        .next(format!("kubectl get {} -n {}", id.kind.to_lowercase(), word(namespace)));
    world.has_lasted(claim.metadata.creation_timestamp).then_some(fault)
}
