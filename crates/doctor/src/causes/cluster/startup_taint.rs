//! A node keeps the taint that a driver should take off once it is ready there.

use crate::causes::prelude::*;

pub fn explain(world: &World, node: &Node, taint: &Taint) -> Option<Fault> {
    let driver = taint.key.strip_suffix("/agent-not-ready").filter(|_| node.is_ready())?;
    let (name, since) = (node.name(), node.changed_at());
    if world.registration(driver, name).is_none() {
        // Network plugins name their taints in the same way.
        let is_storage =
            world.csi_driver(driver).is_some() || dunnage_catalog::Driver::for_provisioner(driver).is_some();
        return crate::causes::driver::node_trouble(world, driver, name, since)
            .filter(|_| is_storage && world.is_overdue(since));
    }
    let started = world.node_plugins(driver).find_map(|part| part.pod_on(name)?.ready_since());
    let fault = Fault::new(
        "startup-taint",
        LinkKind::Node,
        CsiDriver::id_of(driver),
        format!("{driver} has left its start-up taint on nodes where it is ready"),
    )
    .seen(format!("the driver is registered on {name}, which still has the taint {}", taint.key))
    .help("take the taint off; the driver may have lost a race, or may lack `patch` on nodes")
    .next(format!("kubectl taint node {} {}", word(name), word(&format!("{}-", taint.key))));
    world.is_overdue(since.max(started)).then_some(fault)
}
