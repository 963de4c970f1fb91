//! The claim names no class, and no class is the default.

use crate::causes::prelude::*;

pub fn explain(world: &World, claim: &Claim) -> Option<Fault> {
    let classes = world.record.classes.as_ref()?;
    let has_default = classes.iter().any(|class| class.metadata.annotations.is_default());
    let has_lasted = world.has_lasted(claim.metadata.creation_timestamp);
    if claim.class().is_some() || claim.spec.volume_name.is_some() || has_default || !has_lasted {
        return None;
    }
    let candidate = classes.iter().find(|class| class.provisions());
    let object = candidate.map_or_else(|| Class::id_of("(default)"), Class::id);
    let fault = Fault::new("no-default-class", LinkKind::Class, object, "the cluster has no default StorageClass")
        .seen(format!("{} names no class, and no existing volume suits it", claim.id()));
    Some(match candidate {
        Some(class) => fault
            .seen(format!("the classes are {}", classes.iter().map(Class::name).join(", ")))
            .help("make one class the default; Kubernetes then gives it to the claims that wait")
            .next(kubectl("annotate", &class.id()) + " storageclass.kubernetes.io/is-default-class=true --overwrite"),
        None => fault.help("install a storage driver").next("dunnage init"),
    })
}
