//! A node cannot get the image of a driver's container.

use crate::causes::prelude::*;

const REASONS: [&str; 4] = ["ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"];

pub fn explain(world: &World, part: &Part, pod: &Pod) -> Option<Fault> {
    let (name, waiting) = pod.containers().find_map(|container| {
        let waiting = container.state.waiting.as_ref().filter(|it| REASONS.contains(&&*it.reason))?;
        Some((&container.name, waiting))
    })?;
    let fault = part
        .fault("driver-image", format!("cannot get the image of its container `{name}`"))
        .seen(format!("{}: {}: {}", pod.id(), waiting.reason, waiting.message))
        .help("check the image's name, the pull secrets, and that the nodes can reach the registry or its mirror")
        .next(kubectl("describe", &pod.id()));
    world.has_lasted(pod.waiting_since()).then_some(fault)
}
