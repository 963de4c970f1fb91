//! The snapshot CRDs are installed, but the controller that acts on them is not at work.

use crate::causes::driver;
use crate::causes::prelude::*;

pub fn explain(world: &World, snapshot: &Snapshot) -> Option<Fault> {
    if snapshot.status.is_some() {
        return None;
    }
    let parts = controllers(world);
    if !parts.is_empty() || world.has_leader("snapshot-controller-leader") {
        return driver::down(world, &parts).or_else(|| driver::hindered(world, &parts, Role::SnapshotController));
    }
    let crd = ObjectId::new(
        "apiextensions.k8s.io",
        "CustomResourceDefinition",
        None,
        &format!("volumesnapshots.{SNAPSHOT_GROUP}"),
    );
    let fault = Fault::new("snapshot-controller-absent", LinkKind::Driver, crd, "no snapshot controller is running")
        .known_if(world.record.installs.workloads.is_some() && world.record.leases.is_some())
        .seen(format!("{} has no status after {}", snapshot.id(), world.ago(snapshot.metadata.creation_timestamp)))
        .help("a cluster needs one, beside each driver's own sidecar: add `driver: snapshot-controller` to a Stack")
        .next("dunnage catalog snapshot-controller");
    Some(fault)
}

pub fn controllers<'w, 'a>(world: &'w World<'a>) -> Vec<&'w Part<'a>> {
    world.parts.iter().filter(|part| part.container_for(Role::SnapshotController).is_some()).collect()
}
