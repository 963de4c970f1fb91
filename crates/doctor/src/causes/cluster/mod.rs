//! What is wrong with objects of the whole cluster, whether or not a pod waits for them.

mod attachment_orphaned;
mod deletion_stuck;
mod several_defaults;
mod startup_taint;
mod volume_released;

pub use attachment_orphaned::explain as of_attachment;
pub use several_defaults::explain as of_classes;

use super::prelude::*;

pub fn of_volume(world: &World, volume: &Volume) -> Option<Fault> {
    deletion_stuck::explain(world, volume).or_else(|| volume_released::explain(world, volume))
}

pub fn of_node(world: &World, node: &Node) -> impl Iterator<Item = Fault> {
    node.spec.taints.iter().filter_map(move |taint| startup_taint::explain(world, node, taint))
}
