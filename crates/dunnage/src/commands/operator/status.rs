//! A fleet as a table.

use dunnage_cluster::Cluster;
use dunnage_operator::client::{ClusterStatus, Fleet};
use dunnage_operator::{Condition, Status};
use itertools::Itertools;
use serde::Serialize;

use crate::flags::{ClusterFlags, Format};
use crate::ui::style::{BAD, GOOD, STRONG, WARNING};
use crate::{Verdict, runtime, ui};

#[derive(Serialize)]
pub struct Report {
    pub stack: String,
    namespace: String,
    /// For `apply`: whether it wrote anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed: Option<bool>,
    /// None until the operator has seen the Stack as it is now.
    pub status: Option<Status>,
    clusters: Vec<ClusterStatus>,
}

/// The namespace's Stacks, or the one called `name` if there is one.
pub fn fleets(name: Option<&str>, flags: &ClusterFlags) -> anyhow::Result<Vec<Report>> {
    runtime::block_on(async {
        let (cluster, mut reports) = (flags.connect().await?, Vec::new());
        for fleet in Fleet::find(&cluster, cluster.namespace(), name).await? {
            reports.push(Report::read(&cluster, cluster.namespace(), &fleet).await?);
        }
        Ok(reports)
    })
}

impl Report {
    pub async fn read(cluster: &Cluster, namespace: &str, fleet: &Fleet) -> anyhow::Result<Self> {
        Ok(Self {
            stack: fleet.name().into(),
            namespace: namespace.into(),
            changed: None,
            status: fleet.status(),
            clusters: fleet.clusters(cluster).await?,
        })
    }

    pub fn ready(&self) -> Option<&Condition> {
        self.status.as_ref()?.ready()
    }

    /// Prints it. It is a success only if the Stack is ready.
    pub fn show(&self, format: Format) -> anyhow::Result<Verdict> {
        match format {
            Format::Json => ui::print_json(self)?,
            Format::Text => ui::print(self.describe())?,
        }
        Ok(Verdict::success_if(self.ready().is_some_and(|ready| ready.reason.is_ready())))
    }

    pub fn describe(&self) -> String {
        let verdict = self.ready().map_or("the operator has not seen it yet".into(), |ready| {
            let style = match ready.reason {
                reason if reason.is_ready() => GOOD,
                reason if reason.is_stalled() => BAD,
                _ => WARNING,
            };
            format!("{style}{:?}{style:#}: {}", ready.reason, ready.message)
        });
        let title = format!("{STRONG}Stack {}/{}{STRONG:#}", self.namespace, self.stack);
        let mut parts = vec![ui::wrap(&format!("{title}: {verdict}"), "  ")];
        if !self.clusters.is_empty() {
            let header = ["CLUSTER", "STATE", "REVISION", "WAVE", "LAST PROOF", "CAUSE"];
            let sorted = self.clusters.iter().sorted_by_key(|cluster| cluster.wave);
            parts.push(ui::table(header, sorted.map(row)));
        }
        parts.extend(self.diagnosis());
        parts.join("\n\n")
    }

    /// Of the cluster that halted the rollout, or else of the first that has one.
    fn diagnosis(&self) -> Option<String> {
        let halt = self.status.as_ref().and_then(|status| status.rollout.halt.as_ref());
        let halt = halt.map(|halt| (&halt.cluster, &halt.diagnosis));
        let others = self.clusters.iter().map(|it| (&it.cluster, &it.diagnosis));
        let (cluster, lines) = halt.into_iter().chain(others).find(|it| !it.1.is_empty())?;
        let lines = lines.iter().map(|line| ui::wrap(&format!("  {line}"), "    ")).join("\n");
        Some(format!("{STRONG}Diagnosis on {cluster}{STRONG:#}\n{lines}"))
    }
}

fn row(cluster: &ClusterStatus) -> [String; 6] {
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".into());
    [
        cluster.cluster.clone(),
        cluster.state.to_string(),
        or_dash(cluster.revision.map(|revision| revision.to_string())),
        or_dash(cluster.wave.map(|wave| wave.to_string())),
        or_dash(cluster.last_proof.map(|time| format!("{time:.0}"))),
        cluster.cause.clone().unwrap_or_default(),
    ]
}
