//! The provisioner that a class names is not installed.

use crate::causes::prelude::*;

pub fn explain(world: &World, name: &str, claim: &Claim, since: Option<jiff::Timestamp>) -> Option<Fault> {
    if name.starts_with("kubernetes.io/")
        || world.has_leader(name)
        || !world.controllers(name, Role::Provisioner).is_empty()
    {
        return None;
    }
    // A cloud may run the controller out of sight, so any trace of the driver earns it patience.
    let has_traces =
        world.csi_driver(name).is_some() || world.is_registered_anywhere(name) || world.parts_of(name).next().is_some();
    let has_looked = world.record.installs.workloads.is_some() && world.record.leases.is_some();
    if (has_traces || !has_looked) && !(world.is_ordered(claim) && world.is_overdue(since)) {
        return None;
    }
    let class = claim.class().unwrap_or_default();
    let legacy = world.class_of(claim).map(|it| &it.provisioner).filter(|own| *own != name);
    let has_unnamed = world.parts.iter().any(|it| it.driver.is_none() && it.container_for(Role::Provisioner).is_some());
    let what = if has_traces { "has no controller running" } else { "is not installed" };
    let fault = Fault::new(
        "driver-absent",
        LinkKind::Driver,
        Class::id_of(class),
        format!("{name}, which serves class `{class}`, {what}"),
    )
    .known_if(has_looked && !has_traces && !has_unnamed)
    .seen(format!("{} has waited {} with no word from it", claim.id(), world.ago(since)))
    .seen_if(legacy.map(|legacy| format!("the class says {legacy}, which Kubernetes hands to {name}")))
    .seen_if(has_looked.then_some("no workload provisions for it, and nothing holds its Lease"));
    Some(match dunnage_catalog::Driver::for_provisioner(name) {
        Some(driver) => fault
            .help(format!("install it: add `driver: {}` to a Stack, and apply that", driver.name))
            .next(format!("dunnage catalog {}", driver.name)),
        None => fault.help("install it, or correct the class's provisioner").next("kubectl get csidrivers"),
    })
}
