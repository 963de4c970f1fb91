//! The volume's driver takes no snapshots.

use crate::causes::prelude::*;

pub fn explain(world: &World, snapshot: &Snapshot) -> Option<Fault> {
    let volume = world.volume_of(super::claim_of(world, snapshot)?)?;
    let why = match volume.csi_driver() {
        None => "only CSI drivers do",
        Some(driver) if world.lacks_sidecar(driver, Role::Snapshotter) => "its controller has no csi-snapshotter",
        Some(_) => return None,
    };
    let name = volume.driver().unwrap_or("the volume's plugin");
    let fault = Fault::new(
        "snapshotter-absent",
        LinkKind::Driver,
        Class::id_of(&volume.spec.storage_class_name),
        format!("{name} takes no snapshots"),
    )
    .seen(format!("{} waits for one, but {why}", snapshot.id()))
    .help("add the sidecar if the driver supports snapshots; otherwise back up the files")
    .next(kubectl("describe", &snapshot.id()));
    Some(fault)
}
