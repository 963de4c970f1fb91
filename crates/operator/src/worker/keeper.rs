//! Brings a cluster to its assigned revision, and keeps it there.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use dunnage_engine::{Ending, Engine, Options, Outcome, Until};
use dunnage_manifest::ObjectId;
use tokio::time::{Instant, sleep_until};

use super::drift::{Drift, Sign};
use super::fight::Fights;
use super::{News, Pauses, Worker};
use crate::error::brief;
use crate::member::{Assignment, Attempt, Verdict, Versions};
use crate::revision::Revision;

/// Lets the changes of one command, or the echoes of our own writes, arrive together.
const GATHERING: Duration = Duration::from_millis(10);
/// How long after watches begin to look for what they could not have seen.
const FIRST_CHECK: Duration = Duration::from_secs(1);
/// For what no watch shows, such as a Kubernetes upgrade that changes a `when`.
const RESYNC: Duration = Duration::from_mins(15);

#[derive(Clone)]
pub struct Order {
    pub assignment: Assignment,
    pub revision: Arc<Revision>,
    /// Repaired while the assigned revision is rejected.
    pub fallback: Option<Arc<Revision>>,
    pub has_nodes: bool,
    pub timeout: Option<Duration>,
}

impl Order {
    /// Whether `attempt` went as far as an attempt could go now.
    fn is_met_by(&self, attempt: &Attempt, variables: &BTreeMap<String, String>) -> bool {
        let is_final = attempt.verdict.is_pass() || (attempt.verdict == Verdict::AwaitingNodes && !self.has_nodes);
        is_final && self.assignment.is_answered_by(attempt) && attempt.variables == *variables
    }
}

impl Worker {
    /// Runs until it is cancelled. `last` is the attempt that the cluster's member holds.
    pub async fn keep(self, order: Order, mut last: Option<Attempt>) {
        let (mut short, mut long) = (Pauses::short(), Pauses::long());
        let mut must_try = !last.as_ref().is_some_and(|it| order.is_met_by(it, &self.variables));
        while !self.cancel.is_cancelled() {
            let mut applied = None;
            if must_try {
                let start = Instant::now();
                match Box::pin(self.attempt(&order, last.as_ref())).await {
                    Ok((attempt, outcome)) => {
                        self.shared.metrics.attempted(attempt.verdict, start.elapsed());
                        self.report(News::Attempted(attempt.clone()));
                        (last, applied) = (Some(attempt), outcome);
                    }
                    Err(error) => {
                        self.report(News::Trouble(Some(brief(error))));
                        self.rest(short.next()).await;
                        continue;
                    }
                }
            }
            let verdict = last.as_ref().map_or(Verdict::Failed, |attempt| attempt.verdict);
            let retry = (verdict.is_failure() || verdict == Verdict::Skipped).then(|| long.next());
            let (assignment, fallback) = (&order.assignment, order.fallback.as_deref());
            let guard = match (verdict, fallback.zip(assignment.fallback.as_ref())) {
                (Verdict::Rejected, Some((revision, fallback))) => {
                    Some(Guard::new(&self, revision, &fallback.versions, None))
                }
                // A repair would write the stages that the failure held back.
                (Verdict::Rejected | Verdict::Failed, _) => None,
                _ => Some(Guard::new(&self, &order.revision, &assignment.versions, applied)),
            };
            match guard {
                Some(guard) => guard.until(retry.map(|pause| Instant::now() + pause)).await,
                None => _ = self.rest(retry.unwrap_or_default()).await,
            }
            must_try = true;
        }
    }
}

/// Repairs the drift of one revision.
struct Guard<'a> {
    worker: &'a Worker,
    revision: &'a Revision,
    versions: &'a Versions,
    drift: Drift,
    /// The revision in the cluster's own record, once the watches have begun.
    recorded: Option<u32>,
    fights: Fights,
    due: Instant,
    pauses: Pauses,
    failure: Option<String>,
    reported: Option<Option<String>>,
}

impl<'a> Guard<'a> {
    fn new(
        worker: &'a Worker,
        revision: &'a Revision,
        versions: &'a Versions,
        applied: Option<(Outcome, Engine)>,
    ) -> Self {
        let mut guard = Self {
            worker,
            revision,
            versions,
            drift: Drift::default(),
            recorded: None,
            fights: Fights::default(),
            due: Instant::now(),
            pauses: Pauses::short(),
            failure: None,
            reported: None,
        };
        if let Some((outcome, engine)) = applied {
            guard.watch(&outcome, &engine);
            guard.due += RESYNC;
        }
        guard
    }

    fn watch(&mut self, outcome: &Outcome, engine: &Engine) {
        let Worker { stack, site, .. } = self.worker;
        self.drift = Drift::watch(&stack.name, &outcome.inventory, engine, || site.reconnect());
        self.recorded = outcome.revision;
    }

    /// Returns at `end`, on cancellation, or when the stack has to be proved again.
    async fn until(mut self, end: Option<Instant>) {
        loop {
            let wake = [Some(self.due), end, self.fights.next_calm()].into_iter().flatten().min();
            tokio::select! {
                biased;
                () = self.worker.cancel.cancelled() => return,
                () = sleep_until(wake.unwrap_or(self.due)) => {}
                sign = self.drift.next() => {
                    self.heed(&sign);
                    continue;
                }
            }
            let now = Instant::now();
            if end.is_some_and(|end| end <= now) || (self.due <= now && !self.repair().await) {
                return;
            }
            self.fights.forget_calm(now);
            let trouble = self.failure.clone().or_else(|| self.fights.describe().map(brief));
            if self.reported.replace(trouble.clone()).as_ref() != Some(&trouble) {
                self.worker.report(News::Trouble(trouble));
            }
        }
    }

    fn heed(&mut self, sign: &Sign) {
        let now = Instant::now();
        let allowed = |id: &ObjectId| self.fights.next_repair(id, now) + GATHERING;
        let wanted = match sign {
            Sign::Began => Some(now + FIRST_CHECK),
            Sign::Touched(ids) => ids.iter().map(allowed).min(),
        };
        self.due = wanted.map_or(self.due, |wanted| wanted.min(self.due));
    }

    /// False if what it wrote was no mere repair, since the stack now renders differently.
    async fn repair(&mut self) -> bool {
        let start = Instant::now();
        let options = Options { until: Until::Written, ..Options::default() };
        let result = Box::pin(self.worker.apply(self.revision, self.versions, options)).await;
        let cause = match &result {
            Ok((outcome, _)) => outcome.cause(),
            // The survey reports a cluster that stays away.
            Err(error) => (!error.is_transient()).then(|| error.to_string()),
        };
        self.failure = cause.map(|cause| brief(format!("cannot repair drift: {cause}")));
        if let Ok((outcome, _)) = &result {
            self.note_changes(outcome, start);
        }
        let Some((outcome, engine)) = result.ok().filter(|it| it.0.ending == Ending::Succeeded) else {
            self.due = Instant::now() + self.pauses.next();
            return true;
        };
        self.pauses = Pauses::short();
        self.due = start + RESYNC.mul_f64(1.0 + fastrand::f64());
        if self.recorded.is_none() {
            self.watch(&outcome, &engine);
        }
        self.recorded == outcome.revision
    }

    fn note_changes(&mut self, outcome: &Outcome, start: Instant) {
        if !outcome.changed {
            return;
        }
        let Worker { shared, stack, cluster, .. } = self.worker;
        shared.metrics.repairs.observe(start.elapsed().as_secs_f64());
        for change in &outcome.changes {
            let field = change.fields.first().map(|field| field.path.clone());
            let rival = self.drift.rival(&change.id);
            tracing::info!(%stack, %cluster, object = %change.id, field, rival, "repaired drift");
            if self.fights.repaired(&change.id, field, rival, Instant::now()) {
                shared.metrics.fights.inc();
            }
        }
    }
}
