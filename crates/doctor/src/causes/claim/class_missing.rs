//! The claim names a class that does not exist.

use crate::causes::prelude::*;

pub fn explain(world: &World, claim: &Claim) -> Option<Fault> {
    let (classes, name) = (world.record.classes.as_ref()?, claim.class().filter(|it| !it.is_empty())?);
    // Existing volumes are matched by the class's name alone.
    let awaits_binding = claim.spec.volume_name.is_some() || world.has_free_volume_for(claim);
    if world.class_of(claim).is_some() || awaits_binding {
        return None;
    }
    let closest = dunnage_manifest::closest(name, classes.iter().map(Class::name));
    let fault =
        Fault::new("class-missing", LinkKind::Class, Class::id_of(name), format!("there is no StorageClass `{name}`"))
            .seen(format!("{} asks for it", claim.id()))
            .seen_if(closest.map(|closest| format!("there is one called `{closest}`")))
            .help("create the class, or make the claim again with another; a claim's class cannot be changed")
            .next("kubectl get storageclass");
    Some(fault)
}
