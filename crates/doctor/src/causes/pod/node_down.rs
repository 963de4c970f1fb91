//! The pod's own node has stopped reporting.

use crate::causes::prelude::*;

pub fn explain(world: &World, used: &Use) -> Option<Fault> {
    let node = world.node(used.pod.node()?).filter(|node| !node.is_ready())?;
    let fault = Fault::new(
        "node-down",
        LinkKind::Node,
        node.id(),
        format!("node {} is not ready, so it mounts nothing", node.name()),
    )
    .seen(format!("it has been so for {}", world.ago(node.changed_at())))
    .help("bring the node or its kubelet back")
    .next(kubectl("describe", &node.id()));
    world.has_lasted(node.changed_at()).then_some(fault)
}
