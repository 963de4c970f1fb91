//! Prometheus metrics. No label names a cluster, so their number follows the Stacks.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::member::Verdict;
use crate::names::Owner;
use crate::status::Status;

type Labels = Vec<(&'static str, String)>;

/// A gauge's name, its help, and how to read it.
type Reading = (&'static str, &'static str, fn(&Status) -> u64);

const STACK_GAUGES: [Reading; 4] = [
    ("stack_ready", "1 if the Stack is Ready", |status| {
        status.ready().is_some_and(|ready| ready.reason.is_ready()).into()
    }),
    ("stack_halted", "1 if a failure has halted the rollout", |status| status.rollout.halt.is_some().into()),
    ("stack_revision", "The newest revision", |status| status.rollout.revision),
    ("stack_wave", "The last wave that is open", |status| status.rollout.wave as u64),
];

pub struct Metrics {
    pub leader: Gauge,
    pub fights: Counter,
    pub repairs: Histogram,
    attempts: Family<Labels, Histogram>,
    /// By the Stack's UID.
    stacks: Mutex<BTreeMap<String, (Owner, Status)>>,
}

impl Default for Metrics {
    fn default() -> Self {
        let durations = || Histogram::new(exponential_buckets(0.016, 4.0, 9));
        Self {
            leader: Gauge::default(),
            fights: Counter::default(),
            repairs: durations(),
            attempts: Family::new_with_constructor(durations),
            stacks: Mutex::default(),
        }
    }
}

impl Metrics {
    pub fn attempted(&self, verdict: Verdict, took: Duration) {
        let labels = vec![("verdict", format!("{verdict:?}"))];
        self.attempts.get_or_create(&labels).observe(took.as_secs_f64());
    }

    pub fn show(&self, stack: &Owner, status: &Status) {
        self.stacks().insert(stack.uid.clone(), (stack.clone(), status.clone()));
    }

    pub fn forget(&self, stack: &Owner) {
        self.stacks().remove(&stack.uid);
    }

    pub fn render(&self) -> Result<String, std::fmt::Error> {
        let mut registry = Registry::with_prefix("dunnage_operator");
        registry.register("leader", "1 on the replica that leads", self.leader.clone());
        registry.register("fights", "Times that repairs were slowed down", self.fights.clone());
        registry.register("repair_duration_seconds", "Repairs of drift", self.repairs.clone());
        let help = "Installs and upgrades of one cluster, proof included";
        registry.register("attempt_duration_seconds", help, self.attempts.clone());

        let stacks = self.stacks();
        let labels = |stack: &Owner| -> Labels {
            vec![("stack_namespace", stack.namespace.clone()), ("stack", stack.name.clone())]
        };
        for (name, help, read) in STACK_GAUGES {
            let family = Family::<Labels, Gauge>::default();
            for (stack, status) in stacks.values() {
                family.get_or_create(&labels(stack)).set(read(status).cast_signed());
            }
            registry.register(name, help, family);
        }
        let clusters = Family::<Labels, Gauge>::default();
        for (stack, status) in stacks.values() {
            for (state, &count) in &status.states {
                let labels = [labels(stack), vec![("state", state.to_string())]].concat();
                clusters.get_or_create(&labels).set(count as i64);
            }
        }
        registry.register("stack_clusters", "The Stack's clusters in each state", clusters);

        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry).map(|()| text)
    }

    fn stacks(&self) -> MutexGuard<'_, BTreeMap<String, (Owner, Status)>> {
        self.stacks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
