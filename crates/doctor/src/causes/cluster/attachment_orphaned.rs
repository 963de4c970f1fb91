//! An attachment has outlived its node, its volume or its claim, or will not detach.

use crate::causes::complaint::{Complaint, Stage};
use crate::causes::driver;
use crate::causes::prelude::*;

pub fn explain(world: &World, attachment: &Attachment) -> Option<Fault> {
    let (name, node) = (&attachment.spec.attacher, &attachment.spec.node_name);
    let deleted = attachment.metadata.deletion_timestamp;
    if deleted.is_some() && world.has_lasted(deleted) {
        let error = attachment.status.detach_error.as_ref();
        let scope = ObjectId::new("", "Node", None, node);
        let complaint = error.map(|it| Complaint::new(Stage::Detach, name, scope, attachment.id(), &it.message));
        if let Some(fault) = driver::controller_trouble(world, name, Role::Attacher, complaint) {
            return Some(fault);
        }
    }
    let volume = attachment.volume().filter(|_| world.record.volumes.is_some()).map(|it| world.volume(it));
    let (why, since) = match volume {
        _ if deleted.is_some() => ("it is being deleted, and nothing detaches it".to_owned(), deleted),
        _ if world.lacks_node(node) => (format!("node {node} does not exist"), None),
        Some(None) => ("its volume does not exist".to_owned(), None),
        Some(Some(volume)) if volume.status.phase != Phase::Bound => {
            ("its volume has no claim".to_owned(), volume.status.last_phase_transition_time)
        }
        _ => return None,
    };
    let fault = Fault::new("attachment-orphaned", LinkKind::Attachment, CsiDriver::id_of(name), format!("attachments of {name} are left without an owner"))
        .seen(format!("{}: {why}", attachment.id()))
        .help("see in the cloud or array whether the disk is still attached, before you delete the object or touch its finalizer")
        .next(kubectl("describe", &attachment.id()));
    world.is_overdue(since.or(attachment.metadata.creation_timestamp)).then(|| fault.warning())
}
