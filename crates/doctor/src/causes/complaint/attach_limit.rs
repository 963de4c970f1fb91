//! The machine has no slot left for another disk, though Kubernetes thinks it has.

use super::{Complaint, Stage};
use crate::causes::prelude::*;

const SIGNS: [&str; 4] =
    ["Attachment limit exceeded", "AttachmentLimitExceeded", "maximum number of data disks", "ResourceExhausted"];

pub fn explain(world: &World, complaint: &Complaint) -> Option<Fault> {
    if complaint.stage != Stage::Attach || !complaint.text.has_any(&SIGNS) {
        return None;
    }
    let (driver, node) = (complaint.driver, &complaint.scope.name);
    let is_here = |it: &&Attachment| it.status.attached && it.spec.attacher == driver && it.spec.node_name == *node;
    let announced = world.registration(driver, node).and_then(|it| it.allocatable.count).map(|slots| {
        let used = seen(&world.record.attachments).iter().filter(is_here).count();
        format!("the driver announces {slots} slots there, and {used} are in use")
    });
    let help = match driver {
        "ebs.csi.aws.com" => {
            "network interfaces and other disks share these slots; set the node plugin's --reserved-volume-attachments, and move the pod"
        }
        _ => "lower the limit that the node plugin announces, and move the pod",
    };
    let fault = Fault::new(
        "attach-limit",
        LinkKind::Node,
        complaint.scope.clone(),
        format!("node {node} has no slot left for another disk"),
    )
    .seen_if(announced)
    .help(help)
    .next(format!("kubectl get csinode {} -o yaml", word(node)));
    Some(fault)
}
