//! The storage behind a class is full, or the cloud account is at its limit.

use super::{Complaint, Stage};
use crate::causes::prelude::*;

const SIGNS: [&str; 7] = [
    "ResourceExhausted",
    "has room for",
    "VolumeLimitExceeded",
    "InsufficientVolumeCapacity",
    "QuotaExceeded",
    "o space left on device",
    "not enough capacity",
];

pub fn explain(_: &World, complaint: &Complaint) -> Option<Fault> {
    let needs_room = matches!(complaint.stage, Stage::Provision | Stage::Resize | Stage::Snapshot);
    (needs_room && complaint.text.has_any(&SIGNS)).then(|| fault(complaint.scope.clone(), complaint.driver))
}

pub fn fault(scope: ObjectId, driver: &str) -> Fault {
    Fault::new("capacity-exhausted", LinkKind::Driver, scope, format!("{driver} has no room for the size that is asked"))
        .help("ask for less, delete volumes that nothing needs, or add capacity")
        .next("kubectl get csistoragecapacities -A -o custom-columns=CLASS:.storageClassName,FREE:.capacity,WHERE:.nodeTopology.matchLabels")
}
