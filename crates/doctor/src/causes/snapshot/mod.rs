//! Why a snapshot is not ready, or does not go.

mod class_missing;
mod controller_absent;
mod snapshotter_absent;

use super::complaint::{Complaint, Stage};
use super::driver;
use super::prelude::*;

const CAUSES: &[fn(&World, &Snapshot) -> Option<Fault>] =
    &[source, class_missing::explain, controller_absent::explain, snapshotter_absent::explain, uncut];

pub fn of_snapshot(world: &World, snapshot: &Snapshot) -> Option<Fault> {
    if snapshot.metadata.is_deleted() {
        return undeleted(world, snapshot);
    }
    let is_late = !snapshot.is_ready() && world.has_lasted(snapshot.metadata.creation_timestamp);
    CAUSES.iter().filter(|_| is_late).find_map(|cause| cause(world, snapshot))
}

fn claim_of<'a>(world: &World<'a>, snapshot: &Snapshot) -> Option<&'a Claim> {
    world.claim(&snapshot.metadata.namespace, snapshot.spec.source.persistent_volume_claim_name.as_ref()?)
}

fn driver_of<'a>(world: &World<'a>, snapshot: &Snapshot) -> Option<&'a str> {
    let claim = claim_of(world, snapshot)?;
    world.volume_of(claim).map_or(claim.metadata.annotations.provisioner.as_deref(), Volume::driver)
}

fn source(world: &World, snapshot: &Snapshot) -> Option<Fault> {
    let name = snapshot.spec.source.persistent_volume_claim_name.as_ref().filter(|_| snapshot.content().is_none())?;
    let (namespace, is_missing) = (&snapshot.metadata.namespace, claim_of(world, snapshot).is_none());
    let id = Claim::id_of(namespace, name);
    let fault = Fault::new("source-missing", LinkKind::Claim, id.clone(), format!("there is no {id} to copy from"))
        .seen(format!("{} names it as its source", snapshot.id()))
        .help("the source must be in the snapshot's own namespace")
        .next(format!("kubectl get pvc -n {}", word(namespace)));
    (is_missing && world.record.claims.is_some()).then_some(fault)
}

fn uncut(world: &World, snapshot: &Snapshot) -> Option<Fault> {
    let (name, since) = (driver_of(world, snapshot).unwrap_or("the driver"), snapshot.metadata.creation_timestamp);
    let complaint =
        snapshot.error().map(|text| Complaint::new(Stage::Snapshot, name, CsiDriver::id_of(name), snapshot.id(), text));
    // Once it is cut, a cloud may take hours to make it ready.
    if complaint.is_none() && snapshot.status.as_ref().is_some_and(|it| it.creation_time.is_some()) {
        return None;
    }
    driver::controller_trouble(world, name, Role::Snapshotter, complaint).or_else(|| {
        let fault = stuck(
            LinkKind::Driver,
            CsiDriver::id_of(name),
            format!("{name} is slow to take snapshots"),
            &snapshot.id(),
        )
        .seen(format!("{} has waited {}, with no error", snapshot.id(), world.ago(since)))
        .help("read the snapshotter's log");
        world.is_overdue(since).then_some(fault)
    })
}

fn undeleted(world: &World, snapshot: &Snapshot) -> Option<Fault> {
    let since = snapshot.metadata.deletion_timestamp.filter(|since| world.has_lasted(Some(*since)))?;
    let name = driver_of(world, snapshot);
    let trouble = driver::down(world, &controller_absent::controllers(world))
        .or_else(|| driver::controller_trouble(world, name?, Role::Snapshotter, None));
    trouble.or_else(|| {
        let fault = stuck(LinkKind::Driver, snapshot.id(), "the snapshot stays Terminating", &snapshot.id())
            .seen(format!("its finalizers are {}", snapshot.metadata.finalizers.join(", ")))
            .help("it waits for claims that are being restored from it, and for the driver; see its VolumeSnapshotContent's events");
        world.is_overdue(Some(since)).then_some(fault)
    })
}
