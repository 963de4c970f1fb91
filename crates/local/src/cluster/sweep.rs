//! The regular round of the pools: it takes back lost space, reports unhealthy volumes and orphans, and
//! removes volumes whose claim went before they had a PersistentVolume.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures::FutureExt;
use k8s_openapi::api::core::v1::{ObjectReference, PersistentVolume, PersistentVolumeClaim};
use tokio::time::{Instant, sleep, timeout};

use super::events::Reason;
use super::{Node, api, claim, provision};
use crate::Result;
use crate::handle::Id;
use crate::store::{Report, Shelf};

const EVERY: Duration = Duration::from_secs(60);
/// A burst of deletions costs one round in this time.
const PAUSE: Duration = Duration::from_secs(2);
/// Events last an hour by default.
const REPEAT_AFTER: Duration = Duration::from_secs(1800);

/// When each message was last sent.
type Told = HashMap<String, Instant>;

impl Node {
    pub(super) async fn sweep_regularly(&self) {
        let _ = self.volumes.wait_until_ready().await;
        let mut told = Told::new();
        loop {
            told.retain(|_, when| when.elapsed() < REPEAT_AFTER);
            if let Err(error) = self.sweep(&mut told).await {
                tracing::warn!("{error}");
            }
            let _ = timeout(EVERY, self.deletions.notified()).await;
            sleep(PAUSE).await;
        }
    }

    async fn sweep(&self, told: &mut Told) -> Result<()> {
        self.store.run(|store| store.keep_allocated()).await?;
        let claims = self.claims_by_volume();
        let (volumes, orphans) = self.survey(Shelf::Volumes, || self.claims_by_volume().into_keys().collect()).await?;
        for volume in volumes {
            if let (Some(problem), Some(Some(claim))) = (&volume.problem, claims.get(&volume.id)) {
                let message = format!("volume {}: {problem}", volume.id);
                self.tell_once(told, claim.clone(), Reason::VolumeConditionAbnormal, message).await;
            }
        }
        let (pending, orphans): (Vec<_>, Vec<_>) = orphans.into_iter().partition(|orphan| orphan.pending);
        self.report_orphans(told, Reason::OrphanedVolume, "PersistentVolume", &orphans).await;
        if self.contents.wait_until_ready().now_or_never().is_some() {
            let known = || self.contents.state().iter().filter_map(|content| self.own(content.snapshot())).collect();
            let (_, orphans) = self.survey(Shelf::Snapshots, known).await?;
            self.report_orphans(told, Reason::OrphanedSnapshot, "VolumeSnapshotContent", &orphans).await;
        }
        for volume in pending {
            if self.is_abandoned(&volume).await? {
                self.store.run(move |store| store.abandon(&volume.id)).await?;
            }
        }
        Ok(())
    }

    /// What is on a shelf, as those that the cluster knows and those that it does not. It is asked before
    /// and after, so that one made or deleted meanwhile is no orphan.
    async fn survey(&self, shelf: Shelf, known: impl Fn() -> HashSet<Id>) -> Result<(Vec<Report>, Vec<Report>)> {
        let before = known();
        let reports = self.store.run(move |store| store.survey(shelf)).await?;
        let after = known();
        Ok(reports.into_iter().partition(|report| before.contains(&report.id) || after.contains(&report.id)))
    }

    fn claims_by_volume(&self) -> HashMap<Id, Option<ObjectReference>> {
        let entry = |volume: &PersistentVolume| {
            Some((self.own(claim::handle(volume))?, volume.spec.as_ref()?.claim_ref.clone()))
        };
        self.volumes.state().iter().filter_map(|volume| entry(volume)).collect()
    }

    /// Asks the API server itself, about the claim first: once that is gone, no PersistentVolume can follow.
    async fn is_abandoned(&self, volume: &Report) -> Result<bool> {
        let Some(made_for) = volume.record.as_ref().and_then(|record| record.claim.as_ref()) else {
            return Ok(false);
        };
        let claim: Option<PersistentVolumeClaim> = api::get(&self.within(&made_for.namespace), &made_for.name).await?;
        if claim.is_some_and(|claim| provision::volume_id(&claim) == volume.id && provision::is_due(&claim)) {
            return Ok(false);
        }
        let object = api::get(&self.all(), volume.id.as_str()).await?;
        Ok(self.own(object.as_ref().and_then(claim::handle)).is_none())
    }

    async fn report_orphans(&self, told: &mut Told, reason: Reason, kind: &str, orphans: &[Report]) {
        let mut folders: Vec<_> = orphans.iter().map(|orphan| orphan.folder.to_string_lossy()).collect();
        folders.sort();
        let Some((first, others)) = folders.split_first() else { return };
        let mut message = format!("{first} has no {kind} and is kept; write one for it, or remove the folder");
        if !others.is_empty() {
            message += &format!(". The same goes for {} more: {}", others.len(), others.join(", "));
        }
        // The kubelet's own events give a node's name as its UID, and `kubectl describe` looks for that.
        let name = Some(self.name.clone());
        let node = ObjectReference { kind: Some("Node".into()), uid: name.clone(), name, ..Default::default() };
        self.tell_once(told, node, reason, message).await;
    }

    async fn tell_once(&self, told: &mut Told, about: ObjectReference, reason: Reason, message: String) {
        if let Entry::Vacant(untold) = told.entry(message) {
            tracing::warn!("{}", untold.key());
            self.tell(about, reason, untold.key()).await;
            untold.insert(Instant::now());
        }
    }
}
