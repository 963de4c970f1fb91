//! What a claim asks to be a copy of, with the guards that keep it from another tenant's data.

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim, TypedObjectReference};
use kube::ResourceExt;

use super::api::{self, Object};
use super::snapshot_api::{self, VolumeSnapshot, VolumeSnapshotContent};
use super::{Node, claim};
use crate::handle::NodeKey;
use crate::store::{Origin, Source};
use crate::{Kind, Result};

const ALLOW_MODE_CHANGE: &str = "snapshot.storage.kubernetes.io/allow-volume-mode-change";

pub enum Wanted<'a> {
    Blank,
    Clone(&'a str),
    Restore(&'a str),
    /// A populator fills a claim of its own, and then rebinds the volume.
    Populated,
    OtherNamespace,
}

pub fn wanted(claim: &PersistentVolumeClaim) -> Wanted<'_> {
    // The API server keeps `dataSource` and `dataSourceRef` alike.
    let Some(source) = claim.spec.as_ref().and_then(|spec| spec.data_source_ref.as_ref()) else {
        return Wanted::Blank;
    };
    let TypedObjectReference { api_group, kind, name, namespace } = source;
    let wanted = match (api_group.as_deref().unwrap_or_default(), kind.as_str()) {
        ("", "PersistentVolumeClaim") => Wanted::Clone(name),
        (snapshot_api::GROUP, "VolumeSnapshot") => Wanted::Restore(name),
        _ => return Wanted::Populated,
    };
    if namespace.is_none() || *namespace == claim.metadata.namespace { wanted } else { Wanted::OtherNamespace }
}

impl Node {
    /// The claim's source and the node that holds it, if it has one.
    pub(super) async fn origin(&self, claim: &PersistentVolumeClaim) -> Result<Option<(Origin, NodeKey)>> {
        let namespace = claim.namespace().unwrap_or_default();
        match wanted(claim) {
            Wanted::Blank | Wanted::Populated => Ok(None),
            Wanted::OtherNamespace => Err(Kind::Invalid.because("a data source must be in the claim's own namespace")),
            Wanted::Clone(name) => {
                let source: PersistentVolumeClaim = existing(&self.within(&namespace), name).await?;
                let unbound =
                    || Kind::NotYet.because(format!("claim {name} is not bound yet; start a pod that uses it"));
                let volume = existing(&self.all(), claim::volume_name(&source).ok_or_else(unbound)?).await?;
                clone_of(&source, &volume).map(Some)
            }
            Wanted::Restore(name) => {
                let snapshot: VolumeSnapshot = existing(&self.within(&namespace), name).await?;
                let bound = snapshot.status.bound_volume_snapshot_content_name.as_ref();
                let content = existing(&self.all(), bound.ok_or_else(|| not_ready(name))?).await?;
                restore_of(&snapshot, &content).map(Some)
            }
        }
    }
}

async fn existing<K: Object>(api: &kube::Api<K>, name: &str) -> Result<K> {
    let absent =
        || Kind::NotFound.because(format!("the claim's source needs {} {name}, which does not exist", K::kind(&())));
    api::get(api, name).await?.ok_or_else(absent)
}

fn not_ready(snapshot: &str) -> crate::Error {
    Kind::NotYet.because(format!("snapshot {snapshot} is not ready; the claim waits for it"))
}

fn clone_of(source: &PersistentVolumeClaim, volume: &PersistentVolume) -> Result<(Origin, NodeKey)> {
    let refuse = |why: &str| Kind::NotYet.because(format!("claim {} cannot be cloned: {why}", source.name_any()));
    if api::is_deleted(source) {
        return Err(refuse("it is being deleted"));
    }
    if !claim::belongs_to(volume, source) || claim::phase(volume) != Some("Bound") {
        return Err(refuse("its volume is not bound to it"));
    }
    let handle = claim::handle(volume).ok_or_else(|| refuse("it belongs to another driver"))?;
    Ok((Origin { source: Source::Volume(handle.id), may_change_mode: false }, handle.node))
}

fn restore_of(snapshot: &VolumeSnapshot, content: &VolumeSnapshotContent) -> Result<(Origin, NodeKey)> {
    let name = snapshot.name_any();
    let refuse = |why: &str| Kind::NotYet.because(format!("snapshot {name} cannot be restored: {why}"));
    let (named, own) = (&content.spec.volume_snapshot_ref, &snapshot.metadata);
    if api::is_deleted(snapshot) {
        return Err(refuse("it is being deleted"));
    }
    if (&named.uid, &named.namespace, &named.name) != (&own.uid, &own.namespace, &own.name) {
        return Err(refuse("its content is bound to another snapshot"));
    }
    let handle = content.snapshot().ok_or_else(|| refuse("it belongs to another driver"))?;
    if !snapshot.status.ready_to_use || content.status.snapshot_handle.is_none() {
        return Err(not_ready(&name));
    }
    let may_change_mode = api::annotation(content, ALLOW_MODE_CHANGE) == Some("true");
    Ok((Origin { source: Source::Snapshot(handle.id), may_change_mode }, handle.node))
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeOwned;
    use serde_json::{Value, json};

    use super::*;
    use crate::NAME;

    /// The object after `value` has been put at `pointer`, where it has that field.
    fn with<K: DeserializeOwned>(mut object: Value, (pointer, value): &(&str, Value)) -> K {
        if let Some(field) = object.pointer_mut(pointer) {
            *field = value.clone();
        }
        serde_json::from_value(object).unwrap()
    }

    fn identity() -> Value {
        json!({"namespace": "shop", "name": "data", "uid": "1", "deletionTimestamp": null})
    }

    fn restore(change: &(&str, Value)) -> Result<(Origin, NodeKey)> {
        let snapshot = json!({"metadata": identity(), "status": {"readyToUse": true}});
        let content = json!({
            "metadata": {"uid": "7"},
            "spec": {"driver": NAME, "source": {"volumeHandle": "pvc-1@a"}, "volumeSnapshotRef": identity()},
            "status": {"snapshotHandle": "snapshot-7@a"},
        });
        restore_of(&with(snapshot, change), &with(content, change))
    }

    fn clone(change: &(&str, Value)) -> Result<(Origin, NodeKey)> {
        let volume = json!({
            "spec": {"claimRef": identity(), "csi": {"driver": NAME, "volumeHandle": "pvc-1@a"}},
            "status": {"phase": "Bound"},
        });
        clone_of(&with(json!({"metadata": identity()}), change), &with(volume, change))
    }

    #[test]
    fn a_restore_needs_a_snapshot_and_content_that_name_each_other() {
        let (origin, node) = restore(&("/status/snapshotHandle", json!("stolen@b"))).unwrap();
        assert_eq!((origin.source, node.as_str()), (Source::Snapshot(crate::handle::Id::for_name("snapshot-7")), "a"));
        for change in [
            ("/spec/volumeSnapshotRef/uid", json!("2")),
            ("/spec/volumeSnapshotRef/uid", Value::Null),
            ("/spec/volumeSnapshotRef/namespace", json!("bank")),
            ("/spec/volumeSnapshotRef/name", json!("other")),
            ("/spec/driver", json!("ebs.csi.aws.com")),
            ("/status/readyToUse", json!(false)),
            ("/metadata/deletionTimestamp", json!("2027-01-01T00:00:00Z")),
        ] {
            assert!(restore(&change).is_err(), "{change:?}");
        }
    }

    #[test]
    fn a_clone_needs_a_claim_and_volume_that_name_each_other() {
        assert!(clone(&("/status/phase", json!("Bound"))).is_ok());
        for change in [
            ("/spec/claimRef/uid", json!("2")),
            ("/spec/claimRef/namespace", json!("bank")),
            ("/spec/csi/driver", json!("ebs.csi.aws.com")),
            ("/status/phase", json!("Released")),
            ("/metadata/deletionTimestamp", json!("2027-01-01T00:00:00Z")),
        ] {
            assert!(clone(&change).is_err(), "{change:?}");
        }
    }
}
