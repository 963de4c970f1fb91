//! The cloud knows who the driver is, and refuses the call.

use super::Complaint;
use crate::causes::prelude::*;

const SIGNS: [&str; 5] = [
    "UnauthorizedOperation",
    "AccessDenied",
    "Please ensure you have the right AWS permissions",
    "AuthorizationFailed",
    "not authorized to perform",
];

pub fn explain(world: &World, complaint: &Complaint) -> Option<Fault> {
    complaint.text.has_any(&SIGNS).then(|| {
        let (id, _) = complaint.identity(world);
        let help = match complaint.driver {
            "ebs.csi.aws.com" => "attach AmazonEBSCSIDriverPolicyV2 to the controller's role, and allow the class's KMS key if it has one",
            "efs.csi.aws.com" => "attach AmazonEFSCSIDriverPolicy to the controller's role",
            _ => "grant the controller's cloud identity the action that the error names",
        };
        let next = kubectl("describe", &id);
        Fault::new("cloud-denied", LinkKind::Driver, id, format!("the cloud identity of {} lacks a permission", complaint.driver))
            .help(help)
            .next(next)
    })
}
