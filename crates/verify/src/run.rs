//! One run: its name, its Lease, and the report that its trials add to.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use dunnage_cluster::Cluster;
use serde_json::{Value, json};

use crate::admission::Admission;
use crate::lease::Heartbeat;
use crate::subject::Survey;
use crate::{Error, Outcome, Progress, Report, Settings, Verifier};

/// On everything that a run makes, with the run's name.
pub const RUN_LABEL: &str = "verify.dunnage.dev/run";
pub const TRIAL_LABEL: &str = "verify.dunnage.dev/trial";
/// The start of a run's name, and so of its objects' and files' names.
pub const PREFIX: &str = "dunnage-verify-";

pub struct Run {
    pub name: String,
    pub verifier: Verifier,
    pub survey: Survey,
    pub admission: Admission,
    heartbeat: Heartbeat,
    serial: AtomicUsize,
    report: Mutex<Report>,
}

impl Run {
    pub async fn start(verifier: &Verifier, survey: Survey) -> Result<Self, Error> {
        let name = format!("{PREFIX}{:08x}", fastrand::u32(..));
        let admission = Admission::learn(verifier, &name).await?;
        let heartbeat = Heartbeat::start(verifier, &name).await?;
        let (verifier, serial, report) = (verifier.clone(), 1.into(), Mutex::default());
        Ok(Self { name, verifier, survey, admission, heartbeat, serial, report })
    }

    pub async fn finish(self) -> Report {
        self.heartbeat.stop(&self.verifier.cluster).await;
        let mut report = self.report.into_inner().unwrap_or_else(PoisonError::into_inner);
        report.interrupted = self.verifier.cancel.is_cancelled();
        report.sort();
        report
    }

    pub fn cluster(&self) -> &Cluster {
        &self.verifier.cluster
    }

    pub fn settings(&self) -> &Settings {
        &self.verifier.settings
    }

    pub fn next_serial(&self) -> usize {
        self.serial.fetch_add(1, Ordering::Relaxed)
    }

    /// The metadata of a new object of a trial.
    pub fn metadata(&self, trial: usize, purpose: &str) -> Value {
        json!({
            "name": format!("{}-{}-{purpose}", self.name, self.next_serial()),
            "namespace": self.settings().namespace,
            "labels": { RUN_LABEL: self.name, TRIAL_LABEL: trial.to_string() },
        })
    }

    pub fn announce(&self, progress: Progress) {
        (self.verifier.progress)(progress);
    }

    pub fn record(&self, outcome: Outcome) {
        self.announce(Progress::Outcome(outcome.clone()));
        self.report().outcomes.push(outcome);
    }

    pub fn report(&self) -> MutexGuard<'_, Report> {
        self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
