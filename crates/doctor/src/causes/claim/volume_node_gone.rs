//! The volume is on one node's own disk, and that node has left the cluster.

use crate::causes::prelude::*;

pub fn explain(world: &World, claim: &Claim) -> Option<Fault> {
    let volume = world.volume_of(claim)?;
    let node = world.lost_node_of(volume)?;
    let id = ObjectId::new("", "Node", None, node);
    let fault = Fault::new("volume-node-gone", LinkKind::Volume, id, format!("node {node} has left the cluster, with its volumes"))
        .seen(format!("volume {} can be used only where {}", volume.metadata.name, volume.affinity()?))
        .help("bring the node back under the same name to keep the data; deleting the claim and its pod gives the data up, and starts afresh")
        .next("kubectl get nodes");
    Some(fault)
}
