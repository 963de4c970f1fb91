//! The connection to one cluster, and the tasks that use it.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::claims::Claim;
use crate::clusters::{Home, Route, Site};
use crate::member::{Assignment, Obstacle};

#[derive(Default)]
pub struct Seat {
    /// The cluster's own.
    pub variables: BTreeMap<String, String>,
    pub access: Option<Access>,
    pub site: Option<Site>,
    /// A kubeconfig that turned out to lead to the operator's own cluster.
    pub leads_home: Option<Route>,
    /// A survey has shown which cluster `site` leads to.
    pub is_identified: bool,
    pub claim: Option<Claim>,
    /// Its purpose is the revision that it surveys for.
    pub surveyor: Slot<u64>,
    pub keeper: Slot<Duty>,
}

/// What a connection is made from.
#[derive(PartialEq)]
pub struct Access {
    pub route: Result<Route, String>,
    pub account: Option<String>,
}

/// All that a keeper's work depends on. A change to any of it starts the keeper afresh.
#[derive(PartialEq)]
pub enum Duty {
    Keep { assignment: Assignment, variables: BTreeMap<String, String>, has_nodes: bool, timeout: Option<Duration> },
    Remove,
}

impl Seat {
    /// Connects again if the route or the account has changed, and says how that went.
    pub async fn connect(
        &mut self,
        home: &Home,
        name: &str,
        namespace: &str,
        access: Access,
    ) -> Option<Result<(), Obstacle>> {
        if self.access.as_ref() == Some(&access) {
            return None;
        }
        self.disconnect();
        let Access { route, account } = self.access.insert(access);
        let site = match route {
            Ok(route) => home.site(name, route, namespace, account.as_deref()).await.map_err(Obstacle::Refused),
            Err(awaited) => Err(Obstacle::Unreachable(awaited.clone())),
        };
        Some(site.map(|site| self.site = Some(site)))
    }

    pub fn disconnect(&mut self) {
        self.surveyor.stop();
        self.keeper.stop();
        (self.access, self.site, self.is_identified) = (None, None, false);
    }
}

/// Room for one task at a time. Dropping it cancels the task, which may then take time to clean up.
pub struct Slot<Purpose> {
    running: Option<(Purpose, DropGuard)>,
    last: Option<JoinHandle<()>>,
}

impl<Purpose> Default for Slot<Purpose> {
    fn default() -> Self {
        Self { running: None, last: None }
    }
}

impl<Purpose: PartialEq> Slot<Purpose> {
    pub fn stop(&mut self) {
        self.running = None;
    }

    /// Waits for a task that has been stopped to clean up.
    pub async fn finish(&mut self) {
        if let Some(last) = self.last.take() {
            last.await.ok();
        }
    }

    /// Unless the task that is there has this purpose, cancels it and starts another once it has ended.
    pub fn ensure<F>(&mut self, purpose: Purpose, work: impl FnOnce(CancellationToken) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        if self.running.as_ref().is_some_and(|(running, _)| *running == purpose) {
            return;
        }
        let cancel = CancellationToken::new();
        let (last, work) = (self.last.take(), Box::pin(work(cancel.clone())));
        self.running = Some((purpose, cancel.clone().drop_guard()));
        self.last = Some(tokio::spawn(async move {
            if let Some(last) = last {
                last.await.ok();
            }
            if !cancel.is_cancelled() {
                work.await;
            }
        }));
    }
}
