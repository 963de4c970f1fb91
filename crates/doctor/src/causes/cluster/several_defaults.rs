//! More than one class is the default, and Kubernetes silently takes the newest.

use crate::causes::prelude::*;

pub fn explain(world: &World) -> Option<Fault> {
    let defaults = seen(&world.record.classes).iter().filter(|it| it.metadata.annotations.is_default());
    let ranked =
        defaults.sorted_by_key(|it| (std::cmp::Reverse(it.metadata.creation_timestamp), it.name())).collect_vec();
    let [winner, loser, ..] = ranked[..] else { return None };
    let is_k3s = world.record.installs.platform == Some(dunnage_manifest::Platform::K3s);
    let help = match is_k3s && ranked.iter().any(|class| class.name() == "local-path") {
        true => {
            "keep one default; k3s marks local-path again at each start, unless it runs with --disable=local-storage"
        }
        false => "keep one default: making any of them again would change the winner",
    };
    let message = format!("{} classes are the default, and new claims get `{}`", ranked.len(), winner.name());
    let fault = Fault::new("several-defaults", LinkKind::Class, winner.id(), message)
        .seen(format!("newest first, they are {}", ranked.iter().map(|class| class.name()).join(", ")))
        .help(help)
        .next(kubectl("annotate", &loser.id()) + " storageclass.kubernetes.io/is-default-class=false --overwrite");
    Some(fault.warning())
}
