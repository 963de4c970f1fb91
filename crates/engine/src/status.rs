//! How installed stacks are doing. It only reads.

use dunnage_cluster::{Cluster, Query, Resource};
use serde::Serialize;

use crate::plan::{self, Purpose};
use crate::record::{NAMESPACE, RECORD_LABEL, Store};
use crate::run::stuck;
use crate::{Change, Engine, Error, Failure, Goal, Options, Record, Revision, intake};

/// A record, and the namespace that holds it: `kube-system`, unless the stack is hosted.
#[derive(Clone, Debug)]
pub struct Installed {
    pub namespace: String,
    pub record: Record,
}

/// The stacks whose records a cluster holds, or those of one name. A record that cannot be read hides no other.
pub async fn installed(cluster: &Cluster, name: Option<&str>) -> Result<Vec<Result<Installed, Error>>, Error> {
    // Anything else is no stack's name, and would be read as part of the selector.
    if name.is_some_and(|name| name.contains(|it: char| !it.is_ascii_alphanumeric() && it != '-')) {
        return Ok(Vec::new());
    }
    let everywhere =
        Query::default().labels(name.map_or(RECORD_LABEL.to_owned(), |name| format!("{RECORD_LABEL}={name}")));
    let objects = match cluster.list(Resource::CONFIG_MAP, &everywhere).await {
        Err(error) if error.is_forbidden() => {
            let here = Query { namespace: Some(NAMESPACE.to_owned()), ..everywhere };
            cluster.list(Resource::CONFIG_MAP, &here).await?
        }
        objects => objects?,
    };
    let mut stacks = Vec::new();
    for object in objects {
        let namespace = object.namespace().unwrap_or_default().to_owned();
        let store = Store::new(cluster, &namespace, object.label(RECORD_LABEL).unwrap_or_default());
        // Anyone can make such a ConfigMap in a namespace of their own, so only hosted ones count there.
        match store.decode(object).map(|stored| stored.record) {
            Ok(record) if record.guest.is_some() || namespace == NAMESPACE => {
                stacks.push(Ok(Installed { namespace, record }));
            }
            Err(error) if namespace == NAMESPACE => stacks.push(Err(error)),
            _ => {}
        }
    }
    Ok(stacks)
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub stack: String,
    pub cluster: String,
    pub revision: Revision,
    pub uninstalling: bool,
    pub not_ready: Vec<Failure>,
    /// What it would take to bring the cluster back to the revision.
    pub drift: Vec<Change>,
}

impl Status {
    pub fn is_healthy(&self) -> bool {
        self.revision.is_good() && !self.uninstalling && self.not_ready.is_empty() && self.drift.is_empty()
    }
}

impl Engine {
    /// Compares the cluster with the current revision.
    pub async fn status(&self, name: &str) -> Result<Status, Error> {
        let options = Options { until: crate::Until::Written, ..Options::default() };
        let intake = intake::gather(self, Goal::Repair { name }, &options).await?;
        let plan = plan::make(&intake, &options, Purpose::Running).await?;
        let mut not_ready = Vec::new();
        for step in plan.steps.iter().filter(|step| step.live.is_some()).collect::<Vec<_>>() {
            not_ready.extend(stuck::explain(&intake, step).await);
        }
        let lost = plan.steps.iter().filter(|step| step.is_stub && step.live.is_none());
        not_ready.extend(lost.map(|step| Failure::new(step.id(), "it is missing")));
        let outcome = plan.outcome(&intake, &options);
        // A refusal is about an object that has drifted too far to be put back.
        let refusals = outcome.findings.iter().filter(|finding| finding.is_error());
        not_ready.extend(refusals.filter_map(|it| Some(Failure::new(it.object.as_ref()?, &it.message))));
        Ok(Status {
            stack: outcome.stack,
            cluster: outcome.cluster,
            revision: intake.current()?.clone(),
            uninstalling: intake.record.uninstalling,
            not_ready,
            drift: outcome.changes,
        })
    }
}
