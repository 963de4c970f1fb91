//! The kubelet is changing the group of every file on a large volume.

use crate::causes::prelude::*;

const NEW: std::time::Duration = std::time::Duration::from_secs(60);

pub fn explain(world: &World, used: &Use) -> Option<Fault> {
    let (pod, security) = (used.pod, &used.pod.spec.security_context);
    let group = security.fs_group.filter(|_| used.claim.is_some())?;
    let progress = world.warning(&pod.metadata, |event| event.reason == "VolumePermissionChangeInProgress");
    let policy = used.driver().and_then(|name| world.csi_driver(name)).map(|it| it.spec.fs_group_policy);
    let is_likely = world.is_overdue(pod.waiting_since())
        && policy != Some(FsGroupPolicy::None)
        && world.warning(&pod.metadata, |event| event.message.contains("for volume")).is_none()
        // A volume that is no older than its pod has no files to change.
        && used.claim?.metadata.creation_timestamp < pod.metadata.creation_timestamp.and_then(|it| it.checked_sub(NEW).ok());
    if security.fs_group_change_policy.as_deref() == Some("OnRootMismatch") || !(progress.is_some() || is_likely) {
        return None;
    }
    let fault = Fault::new("slow-ownership", LinkKind::Pod, pod.id(), "the kubelet is changing the group of every file on the volume")
        .known_if(progress.is_some())
        .seen(format!("the pod sets fsGroup {group}, and has waited {} for its mounts", world.ago(pod.waiting_since())))
        .seen_if(progress.map(|event| &event.message))
        .help("let it finish, and spare later starts with this in the pod's securityContext:\nfsGroupChangePolicy: OnRootMismatch")
        .next(kubectl("describe", &pod.id()));
    Some(fault.warning())
}
