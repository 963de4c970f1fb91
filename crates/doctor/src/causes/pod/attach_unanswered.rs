//! Kubernetes asked for an attachment, and nothing answers.

use crate::causes::prelude::*;

pub fn explain(world: &World, attachment: &Attachment) -> Option<Fault> {
    let (driver, since) = (&attachment.spec.attacher, attachment.metadata.creation_timestamp);
    let evidence = format!("{} has waited {}, with no error", attachment.id(), world.ago(since));
    let is_undeclared = world.record.csi_drivers.is_some() && world.csi_driver(driver).is_none();
    let has_attacher = !world.controllers(driver, Role::Attacher).is_empty();
    let is_known = world.lacks_sidecar(driver, Role::Attacher);
    if !(world.is_overdue(since) || (is_known && world.has_lasted(since))) {
        return None;
    }
    let id = CsiDriver::id_of(driver);
    if has_attacher && !is_undeclared {
        let fault = stuck(LinkKind::Attachment, id, format!("{driver} is slow to attach volumes"), &attachment.id());
        return Some(fault.seen(evidence).help("read the attacher's log"));
    }
    let fault = Fault::new("attacher-absent", LinkKind::Attachment, id, format!("nothing attaches the volumes of {driver}"))
        .known_if(is_known)
        .seen(evidence)
        .seen_if(is_undeclared.then_some("the driver has no CSIDriver object, so Kubernetes assumes that it attaches"))
        .help("run csi-attacher with the controller or, if the driver does not attach, give it a CSIDriver with attachRequired: false")
        .next("kubectl get csidrivers");
    Some(fault)
}
