//! Labels each claim and snapshot content with the node that has to serve it.
//!
//! The API server cannot select by annotation or handle. Without the label every node would have to watch
//! every claim. The label only directs attention: a node checks for itself before it acts.

use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use kube::runtime::watcher::Config;
use kube::{Api, ResourceExt};
use serde_json::json;

use super::api::{self, Object, Part};
use super::events::Reason;
use super::snapshot_api::{self, VolumeSnapshotContent};
use super::source::{self, Wanted};
use super::{Node, claim, provision};
use crate::handle::NodeKey;
use crate::{Kind, NODE_LABEL, Result};

impl Node {
    pub(super) async fn route(&self) {
        let claims = async {
            let _ = self.classes.wait_until_ready().await;
            let wanted = |claim: &PersistentVolumeClaim| {
                let unrouted = claim::volume_name(claim).is_some() && api::node_label(claim).is_none();
                provision::is_due(claim) || (claim::is_ours(claim) && unrouted)
            };
            let work = async |claim: &PersistentVolumeClaim| {
                let node = self.report(claim, Reason::ProvisioningFailed, self.node_for(claim).await).await?;
                label(&self.within(&claim.namespace().unwrap_or_default()), claim, node).await
            };
            super::queue::serve(api::watch(self.all(), Config::default()), wanted, work).await;
        };
        let contents = async {
            snapshot_api::installed(self.client.clone()).await;
            let node = |content: &VolumeSnapshotContent| content.source().map(|handle| handle.node);
            let work = async |content: &_| label(&self.all(), content, node(content)).await;
            super::queue::serve(api::watch(self.all(), Config::default()), |content| node(content).is_some(), work)
                .await;
        };
        tokio::join!(claims, contents);
    }

    async fn node_for(&self, claim: &PersistentVolumeClaim) -> Result<Option<NodeKey>> {
        if let Some(name) = claim::volume_name(claim) {
            return Ok(api::get(&self.all(), name).await?.as_ref().and_then(claim::handle).map(|handle| handle.node));
        }
        // The scheduler ignores data sources. The new volume's affinity brings the pod to its source.
        if !matches!(source::wanted(claim), Wanted::Blank) {
            return Ok(self.origin(claim).await?.map(|(_, node)| node));
        }
        if let Some(node) = api::annotation(claim, claim::SELECTED_NODE) {
            return Ok(Some(NodeKey::of(node)));
        }
        let class = self.class_of(claim)?;
        match class.volume_binding_mode.as_deref() {
            Some("WaitForFirstConsumer") => Ok(None),
            _ => Err(Kind::Invalid.because(format!(
                "class {} binds immediately, but a local volume must be made on its pod's node; \
                 set volumeBindingMode: WaitForFirstConsumer",
                class.name_any()
            ))),
        }
    }
}

async fn label<K: Object>(api: &Api<K>, object: &K, node: Option<NodeKey>) -> Result<()> {
    let Some(node) = node.filter(|node| api::node_label(object) != Some(node.as_str())) else {
        return Ok(());
    };
    api::amend(api, object, Part::Main, json!({"metadata": {"labels": {NODE_LABEL: node.as_str()}}})).await.map(drop)
}
