//! A mount of a network file system gets no answer. The API cannot show why.

use super::{Complaint, Stage};
use crate::causes::prelude::*;

const NO_ANSWER: [&str; 5] = ["DeadlineExceeded", "timed out", "timeout", "Connection refused", "No route to host"];
const NO_ADDRESS: [&str; 2] = ["Failed to resolve", "could not resolve address"];

pub fn explain(_: &World, complaint: &Complaint) -> Option<Fault> {
    let (driver, text) = (complaint.driver, complaint.text);
    let is_shared = dunnage_catalog::Driver::for_provisioner(driver).is_some_and(|it| it.volumes.shared);
    let is_network_mount = is_shared || text.has_any(&["mount.nfs", "-t nfs", "-t cifs", "-t efs"]);
    let is_unresolved = text.has_any(&NO_ADDRESS);
    let mounts = matches!(complaint.stage, Stage::Mount | Stage::Provision);
    if !mounts || !is_network_mount || !(is_unresolved || text.has_any(&NO_ANSWER)) {
        return None;
    }
    let help = match (driver, is_unresolved) {
        ("efs.csi.aws.com", true) => {
            "the file system needs a mount target in the node's zone, and the VPC needs DNS host names"
        }
        ("efs.csi.aws.com", false) => "the mount target's security group must allow TCP 2049 from the nodes",
        (_, true) => "the node itself must be able to resolve the server's name",
        (_, false) => "see that the server is up, and that firewalls let the nodes reach it",
    };
    let message = format!("the file server behind {driver} cannot be reached");
    let fault = Fault::new("server-unreachable", LinkKind::Volume, complaint.scope.clone(), message);
    Some(fault.known_if(is_unresolved).help(help).next(kubectl("describe", &complaint.symptom)))
}
