//! The driver has no cloud credentials, or wrong ones.

use super::Complaint;
use crate::causes::prelude::*;

const SIGNS: [&str; 7] = [
    "NoCredentialProviders",
    "no EC2 IMDS role found",
    "failed to refresh cached credentials",
    "AuthFailure",
    "InvalidClientTokenId",
    "AADSTS7000215",
    "AADSTS7000222",
];

pub fn explain(world: &World, complaint: &Complaint) -> Option<Fault> {
    complaint.text.has_any(&SIGNS).then(|| {
        let (id, _) = complaint.identity(world);
        let next = kubectl("describe", &id);
        Fault::new("cloud-credentials", LinkKind::Driver, id, format!("{} has no working cloud credentials", complaint.driver))
            .help("give the controller an identity (Pod Identity, IRSA, workload identity) or a valid Secret, then restart it")
            .next(next)
    })
}
