//! Deletes released volumes: the file, then the PersistentVolume, and last the finalizer, so that the
//! cluster forgets a volume only when its node has.

use k8s_openapi::api::core::v1::PersistentVolume;
use kube::ResourceExt;
use kube::api::{DeleteParams, Preconditions};

use super::events::Reason;
use super::{Node, api, claim};
use crate::error::Context;
use crate::handle::Id;
use crate::store::Shelf;
use crate::{Kind, NAME, Result};

pub const FINALIZER: &str = "local.dunnage.dev/volume";
pub const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";
pub const DELETE: &str = "Delete";
/// The volume attribute that names its pool.
pub const POOL: &str = "pool";

#[derive(Debug, PartialEq, Eq)]
enum Fate {
    /// Its data will have to be deleted one day, so it needs the finalizer.
    Guard,
    Delete,
    /// Its data stays, whatever becomes of the object.
    Keep,
}

fn fate(volume: &PersistentVolume) -> Fate {
    let policy = volume.spec.as_ref().and_then(|spec| spec.persistent_volume_reclaim_policy.as_deref());
    if policy != Some(DELETE) || api::annotation(volume, PROVISIONED_BY) != Some(NAME) {
        return Fate::Keep;
    }
    let guarded = volume.finalizers().iter().any(|finalizer| finalizer == FINALIZER);
    match claim::phase(volume) {
        // Whoever takes the finalizer off a deleted volume wants the object gone and the data left.
        _ if api::is_deleted(volume) && !guarded => Fate::Keep,
        Some("Released") => Fate::Delete,
        Some("Bound") => Fate::Guard,
        _ if api::is_deleted(volume) => Fate::Keep,
        _ => Fate::Guard,
    }
}

impl Node {
    pub(super) async fn tend_volume(&self, volume: &PersistentVolume) -> Result<()> {
        let Some(id) = self.own(claim::handle(volume)) else { return Ok(()) };
        let handed = id.clone();
        self.store.run(move |store| store.hand_over(&handed)).await?;
        match fate(volume) {
            Fate::Delete => self.report(volume, Reason::VolumeFailedDelete, self.delete_volume(volume, id).await).await,
            fate => api::set_finalizer(&self.all(), volume, FINALIZER, fate == Fate::Guard).await.map(drop),
        }
    }

    async fn delete_volume(&self, seen: &PersistentVolume, id: Id) -> Result<()> {
        let (volumes, name) = (self.all::<PersistentVolume>(), seen.name_any());
        // The watch may lag behind someone who is rescuing the volume.
        let current = api::get(&volumes, &name).await?;
        let Some(volume) = current.filter(|current| current.uid() == seen.uid() && fate(current) == Fate::Delete)
        else {
            return Ok(());
        };
        self.check_deletable(&volume)?;
        self.store.run(move |store| store.delete(Shelf::Volumes, &id)).await?;
        let preconditions = Some(Preconditions { uid: volume.uid(), resource_version: None });
        let deleted =
            api::unless_raced(volumes.delete(&name, &DeleteParams { preconditions, ..Default::default() }).await);
        match deleted.cannot(|| format!("delete PersistentVolume {name}"))?.and_then(|answer| answer.left()) {
            Some(volume) => api::set_finalizer(&volumes, &volume, FINALIZER, false).await.map(drop),
            None => Ok(()),
        }
    }

    fn check_deletable(&self, volume: &PersistentVolume) -> Result<()> {
        // A volume in a pool that is no longer configured would look deleted already.
        let attributes = volume.spec.as_ref().and_then(|spec| spec.csi.as_ref()?.volume_attributes.as_ref());
        if let Some(pool) = attributes.and_then(|attributes| attributes.get(POOL)) {
            self.store.check_pool(pool)?;
        }
        let handle = claim::handle(volume);
        let shares = |other: &PersistentVolume| other.uid() != volume.uid() && claim::handle(other) == handle;
        match self.volumes.find(shares) {
            Some(other) => Err(Kind::NotYet.because(format!(
                "PersistentVolume {} has the same data; set this one's reclaim policy to \
                 Retain, then delete it",
                other.name_any()
            ))),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn volume(policy: &str, phase: &str, deleted: bool) -> PersistentVolume {
        let deleted = deleted.then_some("2027-01-01T00:00:00Z");
        let metadata = json!({
            "annotations": {PROVISIONED_BY: NAME},
            "finalizers": [FINALIZER],
            "deletionTimestamp": deleted,
        });
        let volume = json!({
            "metadata": metadata,
            "spec": {"persistentVolumeReclaimPolicy": policy},
            "status": {"phase": phase},
        });
        serde_json::from_value(volume).unwrap()
    }

    #[test]
    fn data_goes_only_when_released_under_the_delete_policy() {
        for (policy, phase, deleted, expected) in [
            (DELETE, "Released", false, Fate::Delete),
            (DELETE, "Released", true, Fate::Delete),
            (DELETE, "Bound", true, Fate::Guard),
            (DELETE, "Pending", false, Fate::Guard),
            (DELETE, "Available", true, Fate::Keep),
            ("Retain", "Released", false, Fate::Keep),
            ("Retain", "Released", true, Fate::Keep),
        ] {
            assert_eq!(fate(&volume(policy, phase, deleted)), expected, "{policy} {phase} {deleted}");
        }
    }

    #[test]
    fn a_volume_written_by_hand_is_kept() {
        let mut volume = volume(DELETE, "Released", false);
        volume.metadata.annotations = None;
        assert_eq!(fate(&volume), Fate::Keep);
    }
}
