//! Prometheus metrics. Gauges are read from the disk at each scrape, so none can go stale.

use std::time::Duration;

use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::Result;
use crate::error::Context;
use crate::store::{Report, Shelf, Space, Store};

type Labels = Vec<(&'static str, String)>;

/// A gauge's name, its help, and how to read it.
type Reading<T> = (&'static str, &'static str, fn(&T) -> Option<u64>);

const POOL: [Reading<Space>; 3] = [
    ("pool_size_bytes", "Size of the disk that holds the pool", |space| Some(space.total)),
    ("pool_reserve_bytes", "Space left to the node", |space| Some(space.reserve)),
    ("pool_available_bytes", "Space that new volumes may take", |space| Some(space.available)),
];

const VOLUME: [Reading<Report>; 8] = [
    ("volume_size_bytes", "Size promised to the volume", |volume| Some(volume.record.as_ref()?.size)),
    ("volume_allocated_bytes", "Space that the volume takes in its pool", |volume| Some(volume.allocated)),
    ("volume_used_bytes", "Space in use inside a mounted volume", |volume| Some(volume.usage?.0.used)),
    ("volume_available_bytes", "Space left inside a mounted volume", |volume| Some(volume.usage?.0.available)),
    ("volume_inodes_used", "Inodes in use inside a mounted volume", |volume| Some(volume.usage?.1.used)),
    ("volume_inodes_free", "Inodes left inside a mounted volume", |volume| Some(volume.usage?.1.available)),
    ("volume_direct_io", "1 if an attached volume bypasses the host's cache", |volume| volume.direct_io.map(u64::from)),
    ("volume_healthy", "1 unless the volume has a problem", |volume| Some(volume.problem.is_none().into())),
];

const SNAPSHOT: [Reading<Report>; 1] =
    [("snapshot_allocated_bytes", "Space that the snapshot takes in its pool", |snapshot| Some(snapshot.allocated))];

/// How long the store's operations took.
pub struct Operations(Family<[(&'static str, &'static str); 2], Histogram>);

impl Default for Operations {
    fn default() -> Self {
        Self(Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.004, 4.0, 9))))
    }
}

impl Operations {
    pub fn observe(&self, operation: &'static str, succeeded: bool, took: Duration) {
        let labels = [("operation", operation), ("result", if succeeded { "success" } else { "failure" })];
        self.0.get_or_create(&labels).observe(took.as_secs_f64());
    }
}

pub fn render(store: &Store) -> Result<String> {
    let mut registry = Registry::with_prefix("dunnage_local");
    registry.register("operation_duration_seconds", "Time that operations took", store.operations.0.clone());
    let pools = store.pool_names().map(|pool| Ok((vec![("pool", pool.into())], store.space(pool)?)));
    register(&mut registry, &POOL, &pools.collect::<Result<Vec<_>>>()?);
    for (shelf, readings) in [(Shelf::Volumes, &VOLUME[..]), (Shelf::Snapshots, &SNAPSHOT[..])] {
        let reports = store.survey(shelf)?.into_iter().map(|report| (labels(shelf, &report), report));
        register(&mut registry, readings, &reports.collect::<Vec<_>>());
    }
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).cannot(|| "write metrics")?;
    Ok(text)
}

fn labels(shelf: Shelf, report: &Report) -> Labels {
    let mut labels = vec![("pool", report.pool.clone()), (shelf.noun(), report.id.to_string())];
    if let Some(claim) = report.record.as_ref().and_then(|record| record.claim.as_ref()) {
        labels.extend([("claim_namespace", claim.namespace.clone()), ("claim", claim.name.clone())]);
    }
    labels
}

fn register<T>(registry: &mut Registry, readings: &[Reading<T>], subjects: &[(Labels, T)]) {
    for (name, help, read) in readings {
        let family = Family::<Labels, Gauge>::default();
        for (labels, subject) in subjects {
            if let Some(value) = read(subject) {
                family.get_or_create(labels).set(value.cast_signed());
            }
        }
        registry.register(*name, *help, family);
    }
}
