//! The work of the provisioner, resizer and snapshotter sidecars, for one node.
//!
//! A node watches only objects that carry its label, so what the API server sends it does not grow with
//! the cluster. Volumes get the label when they are made. Claims and snapshot contents get it from the
//! `router`, which runs on the one node that holds the `lease`.

mod api;
mod capacity;
mod claim;
mod events;
mod lease;
mod provision;
mod queue;
mod reclaim;
mod resize;
mod router;
mod snapshot_api;
mod snapshots;
mod source;
mod sweep;

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::api::storage::v1::StorageClass;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::runtime::reflector::{self, store::Writer};
use kube::runtime::watcher::{Config, Event};
use kube::{Api, Client};
use tokio::sync::Notify;

use self::snapshot_api::VolumeSnapshotContent;
use crate::error::Context;
use crate::handle::{Handle, Id, NodeKey};
use crate::store::Store;
use crate::{Kind, NODE_LABEL, Options, PodOptions, Result};

/// Longer than the API server lets a watch last, so that only a dead connection reaches it.
const READ_TIMEOUT: Duration = Duration::from_secs(320);

struct Node {
    client: Client,
    name: String,
    key: NodeKey,
    namespace: String,
    /// The driver's pod, as the owner of what should go when it does.
    pod: OwnerReference,
    store: Arc<Store>,
    classes: reflector::Store<StorageClass>,
    volumes: reflector::Store<PersistentVolume>,
    contents: reflector::Store<VolumeSnapshotContent>,
    /// Signalled when a PersistentVolume or snapshot content goes, which may leave an orphan.
    deletions: Notify,
}

/// Serves the cluster until the future is dropped. Failures of single objects are retried, not returned.
pub async fn serve(options: &Options, store: Arc<Store>) -> Result<()> {
    let PodOptions { pod_name: Some(name), pod_namespace: Some(namespace), pod_uid: Some(uid) } = options.pod.clone()
    else {
        return Err(Kind::Invalid.because("POD_NAME, POD_NAMESPACE and POD_UID must be set"));
    };
    let mut config = kube::Config::infer().await.cannot(|| "find the cluster")?;
    config.read_timeout = Some(READ_TIMEOUT);
    let (classes, volumes, contents) = (Writer::default(), Writer::default(), Writer::default());
    let node = Node {
        client: Client::try_from(config).cannot(|| "connect to the cluster")?,
        name: options.node.clone(),
        key: NodeKey::of(&options.node),
        namespace,
        pod: OwnerReference { api_version: "v1".into(), kind: "Pod".into(), name, uid, ..Default::default() },
        store,
        classes: classes.as_reader(),
        volumes: volumes.as_reader(),
        contents: contents.as_reader(),
        deletions: Notify::new(),
    };
    let class_changes = api::cached(classes, api::watch(node.all(), Config::default()));
    tokio::join!(
        Box::pin(node.publish_capacity(class_changes)),
        Box::pin(node.serve_claims()),
        Box::pin(node.serve_volumes(volumes)),
        Box::pin(node.serve_contents(contents)),
        Box::pin(node.route_while_leading()),
        Box::pin(node.sweep_regularly()),
    );
    Ok(())
}

impl Node {
    async fn serve_claims(&self) {
        let _ = tokio::join!(self.classes.wait_until_ready(), self.volumes.wait_until_ready());
        let wanted = |claim: &_| provision::is_due(claim) || resize::is_due(claim);
        let work = async |claim: &PersistentVolumeClaim| match provision::is_due(claim) {
            true => self.provision(claim).await,
            false => self.resize(claim).await,
        };
        queue::serve(api::watch(self.all(), self.labelled()), wanted, work).await;
    }

    async fn serve_volumes(&self, cache: Writer<PersistentVolume>) {
        let changes = api::cached(cache, api::watch(self.all(), self.labelled())).inspect(|change| self.notice(change));
        queue::serve(changes, |_| true, async |volume| self.tend_volume(volume).await).await;
    }

    async fn serve_contents(&self, cache: Writer<VolumeSnapshotContent>) {
        snapshot_api::installed(self.client.clone()).await;
        let changes = api::cached(cache, api::watch(self.all(), self.labelled())).inspect(|change| self.notice(change));
        queue::serve(changes, |_| true, async |content| self.tend_content(content).await).await;
    }

    fn notice<K>(&self, change: &Event<K>) {
        if matches!(change, Event::Delete(_)) {
            self.deletions.notify_one();
        }
    }

    fn labelled(&self) -> Config {
        Config::default().labels(&format!("{NODE_LABEL}={}", self.key.as_str())).any_semantic()
    }

    fn all<K: api::Object>(&self) -> Api<K> {
        Api::all(self.client.clone())
    }

    fn within<K: api::Object + kube::Resource<Scope = kube::core::NamespaceResourceScope>>(
        &self,
        namespace: &str,
    ) -> Api<K> {
        Api::namespaced(self.client.clone(), namespace)
    }

    /// The id in a handle, if the handle is this node's. A label alone is never trusted.
    fn own(&self, handle: Option<Handle>) -> Option<Id> {
        handle.filter(|handle| handle.node == self.key).map(|handle| handle.id)
    }
}
