//! `apply` and `diff` of a Stack that has `clusters`.

use std::time::Duration;

use dunnage_cluster::Cluster;
use dunnage_engine::{Ending, Outcome};
use dunnage_manifest::{Variables, redact};
use dunnage_operator::client::{ClusterPlan, Fleet, Handover};
use dunnage_stack::Given;
use serde::Serialize;
use tokio::time::{Instant, sleep};

use super::status::Report;
use crate::commands::apply::RunFlags;
use crate::flags::{ClusterFlags, Format, default_image};
use crate::ui::style::{BAD, STRONG};
use crate::{Verdict, runtime, ui};

const POLL: Duration = Duration::from_millis(250);

/// Refuses the flags that the operator would never hear of.
pub fn is_fleet(given: &Given, has_flags_for_one_cluster: bool) -> anyhow::Result<bool> {
    let is_fleet = !given.stack.document()["spec"]["clusters"].is_null();
    anyhow::ensure!(
        !(is_fleet && has_flags_for_one_cluster),
        "`--upgrade`, `--adopt`, `--allow` and `--no-verify` do not apply to a Stack with `clusters`; \
         write `version` and `allow` in the Stack, and adopt on each cluster without `clusters` first"
    );
    Ok(is_fleet)
}

/// Hands the Stack to the operator, and follows its rollout for as long as `run` allows.
pub(in crate::commands) fn apply(
    given: &Given,
    variables: &Variables,
    flags: &ClusterFlags,
    run: &RunFlags,
) -> anyhow::Result<Verdict> {
    let wait = (!run.no_wait).then_some(run.timeout);
    let report = runtime::block_on(async {
        let cluster = flags.connect().await?;
        let stack = Handover::read(given, variables, cluster.namespace()).await?;
        let (namespace, name) = (stack.namespace(), stack.name());
        ui::say(format_args!("Handing Stack {namespace}/{name} to the operator on {cluster}"));
        let changed = Some(stack.write(&cluster).await?);
        let fleet = follow(&cluster, &stack, wait.unwrap_or_default()).await?;
        let mut report = Report::read(&cluster, namespace, &fleet).await?;
        report.changed = changed;
        Ok(report)
    })?;
    report.show(run.output.format)?;
    let reason = report.ready().map(|ready| ready.reason);
    if wait.is_some() && reason.is_none() {
        ui::note("no operator has answered; `dunnage status dunnage-operator` shows whether one runs");
    } else if wait.is_some() && reason.is_some_and(|reason| reason.is_in_motion()) {
        ui::note(format!("the rollout goes on; follow it with `dunnage status {}`", report.stack));
    }
    let is_at_rest = reason.is_some_and(|reason| !reason.is_in_motion() && !reason.is_stalled());
    Ok(Verdict::success_if(wait.is_none() || is_at_rest))
}

async fn follow(cluster: &Cluster, stack: &Handover, limit: Duration) -> anyhow::Result<Fleet> {
    let (start, progress) = (Instant::now(), ui::Progress::default());
    loop {
        let fleet = Fleet::get(cluster, stack.namespace(), stack.name()).await?;
        let status = fleet.status();
        match status.as_ref().and_then(|status| status.ready()) {
            _ if start.elapsed() >= limit => return Ok(fleet),
            Some(ready) if !ready.reason.is_in_motion() => return Ok(fleet),
            Some(ready) => progress.update("rollout", &ready.message),
            None => progress.update("rollout", "waiting for the operator"),
        }
        sleep(POLL).await;
    }
}

#[derive(Serialize)]
struct Diff {
    changed: bool,
    clusters: Vec<ClusterDiff>,
}

#[derive(Serialize)]
struct ClusterDiff {
    cluster: String,
    paused: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub fn diff(given: &Given, variables: &Variables, flags: &ClusterFlags, format: Format) -> anyhow::Result<Verdict> {
    let plans = runtime::block_on(async {
        let (_, config) = flags.target().config().await?;
        let stack = Handover::read(given, variables, &config.default_namespace).await?;
        Ok(stack.plan(config, default_image()).await?)
    })?;
    let clusters: Vec<_> = plans.into_iter().map(ClusterDiff::from).collect();
    let plans = || clusters.iter().filter_map(|cluster| cluster.plan.as_ref());
    let changed = plans().any(|plan| plan.changed);
    let is_refused = plans().any(|plan| plan.ending != Ending::Succeeded);
    let unknown = clusters.iter().filter(|cluster| cluster.error.is_some()).count();
    match format {
        Format::Json => ui::print_json(&Diff { changed, clusters })?,
        Format::Text if clusters.is_empty() => ui::print("No cluster matches `clusters`.")?,
        Format::Text => clusters.iter().try_for_each(|cluster| ui::print(cluster.describe()))?,
    }
    anyhow::ensure!(unknown == 0, "no plan could be made for {unknown} of the clusters");
    Ok(Verdict::success_if(!changed && !is_refused))
}

impl From<ClusterPlan> for ClusterDiff {
    fn from(ClusterPlan { cluster, outcome }: ClusterPlan) -> Self {
        let error = outcome.as_ref().and_then(|outcome| outcome.as_ref().err());
        Self {
            cluster: cluster.name,
            paused: outcome.is_none(),
            error: error.map(|error| redact::text(&error.to_string()).into()),
            plan: outcome.and_then(Result::ok),
        }
    }
}

impl ClusterDiff {
    fn describe(&self) -> String {
        let body = match (&self.plan, &self.error) {
            (Some(plan), _) => crate::commands::diff::describe(plan),
            (_, Some(error)) => ui::wrap(&format!("{BAD}error{BAD:#}: {error}"), "       "),
            _ => "It is paused, and is left alone.".into(),
        };
        format!("{STRONG}Cluster {}{STRONG:#}\n{}\n", self.cluster, body.trim_end())
    }
}
