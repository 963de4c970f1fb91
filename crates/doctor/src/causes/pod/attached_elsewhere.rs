//! A volume that one node can have at a time is attached to another.

use crate::causes::prelude::*;

pub fn explain(world: &World, used: &Use) -> Option<Fault> {
    let (volume, here) = (used.volume?, used.pod.node()?);
    let is_shared = |mode: &AccessMode| matches!(mode, AccessMode::ReadWriteMany | AccessMode::ReadOnlyMany);
    if volume.spec.access_modes.iter().any(is_shared) || used.attachment(world).is_some_and(|it| it.status.attached) {
        return None;
    }
    let attachment = world.attachments(volume).iter().find(|it| it.spec.node_name != here)?;
    let there = &attachment.spec.node_name;
    let evidence = format!("volume {} is attached to {there}, and is needed on {here}", volume.metadata.name);

    if world.lacks_node(there) || world.node(there).is_some_and(|node| !node.is_ready()) {
        let id = ObjectId::new("", "Node", None, there);
        let fault = Fault::new("attached-to-dead-node", LinkKind::Attachment, id.clone(), format!("node {there} is down, and still holds volumes"))
            .seen(evidence)
            .help("Kubernetes detaches them about six minutes after the node's pods are deleted. Only once the machine is surely off, \
                   hasten that with the taint node.kubernetes.io/out-of-service=nodeshutdown:NoExecute; two writers corrupt a disk")
            .next(kubectl("describe", &id));
        return Some(fault);
    }
    // A holder that is being deleted is a healthy hand-over.
    let Some(holder) = world.users(used.claim?).iter().find(|pod| pod.is_active() && pod.node() == Some(there)) else {
        return crate::causes::of_attachment(world, attachment);
    };
    let fault = Fault::new("attached-elsewhere", LinkKind::Attachment, used.claim?.id(), "pods on two nodes want a volume that one node can have at a time")
        .seen(evidence)
        .seen(format!("{} uses it there", holder.id()))
        .help("run both on one node, give each its own claim, or use ReadWriteMany; for a Deployment, use the Recreate strategy")
        .next(kubectl("describe", &holder.id()));
    Some(fault)
}
