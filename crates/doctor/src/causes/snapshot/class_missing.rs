//! The snapshot's class does not exist, or its driver has no default one.

use crate::causes::prelude::*;

pub fn explain(world: &World, snapshot: &Snapshot) -> Option<Fault> {
    let classes = world.record.snapshot_classes.as_ref().filter(|_| snapshot.content().is_none())?;
    let (name, message) = match &snapshot.spec.volume_snapshot_class_name {
        Some(name) if classes.iter().any(|class| class.metadata.name == *name) => return None,
        Some(name) => (name.as_str(), format!("there is no VolumeSnapshotClass `{name}`")),
        None => {
            let driver = super::driver_of(world, snapshot)?;
            let defaults = classes.iter().filter(|it| it.driver == driver && it.metadata.annotations.is_default());
            match defaults.count() {
                0 => ("(default)", format!("{driver} has no default VolumeSnapshotClass")),
                1 => return None,
                _ => ("(default)", format!("{driver} has more than one default VolumeSnapshotClass")),
            }
        }
    };
    let id = ObjectId::new(SNAPSHOT_GROUP, "VolumeSnapshotClass", None, name);
    let fault = Fault::new("snapshot-class-missing", LinkKind::Class, id, message)
        .seen(format!("{} needs it", snapshot.id()))
        .help("name a class of the volume's driver in the snapshot, or mark exactly one as that driver's default")
        .next("kubectl get volumesnapshotclasses");
    Some(fault)
}
