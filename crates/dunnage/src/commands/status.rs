//! `dunnage status`

use clap::Args;
use dunnage_engine::{Installed, Record, Status, installed};
use itertools::Itertools;
use serde_json::json;

use super::apply::GuestFlag;
use super::{diff, operator};
use crate::flags::{ClusterFlags, Format, FormatFlag};
use crate::ui::style::{BAD, GOOD, STRONG};
use crate::{Verdict, runtime, ui};

/// List the installed stacks, or show whether one is ready and as it was applied
///
/// A Stack that the operator keeps in the namespace is shown with all its clusters.
/// With a name, the exit status is 1 if that stack has failed, is not ready or has drifted.
#[derive(Args)]
#[command(after_help = "Examples:\n  dunnage status\n  dunnage status storage")]
pub struct Options {
    /// The stack's name
    name: Option<String>,
    #[command(flatten)]
    guest: GuestFlag,
    #[command(flatten)]
    output: FormatFlag,
}

pub fn run(options: Options, cluster: &ClusterFlags) -> anyhow::Result<Verdict> {
    let format = options.output.format;
    let Some(name) = &options.name else { return list(cluster, format) };
    if let Some(fleet) = operator::fleets(Some(name), cluster)?.first() {
        return fleet.show(format);
    }
    let status = runtime::block_on(async { Ok(options.guest.by_name(name, cluster).await?.status(name).await?) })?;
    match format {
        Format::Json => ui::print_json(&status)?,
        Format::Text => ui::print(describe(&status))?,
    }
    Ok(Verdict::success_if(status.is_healthy()))
}

fn list(cluster: &ClusterFlags, format: Format) -> anyhow::Result<Verdict> {
    let stacks = runtime::block_on(async { Ok(installed(&cluster.connect().await?, None).await?) })?;
    let fleets = operator::fleets(None, cluster)?;
    let (stacks, unreadable): (Vec<Installed>, Vec<_>) = stacks.into_iter().partition_result();
    unreadable.iter().for_each(ui::note);
    let header = ["STACK", "REVISION", "STATE", "UPDATED", "ADD-ONS"];
    match format {
        Format::Json => {
            let records: Vec<&Record> = stacks.iter().map(|stack| &stack.record).collect();
            ui::print_json(&json!({ "stacks": records, "fleets": fleets }))?;
        }
        Format::Text if stacks.is_empty() && !fleets.is_empty() => {}
        Format::Text if stacks.is_empty() => ui::print("No stack is installed.")?,
        Format::Text => ui::print(ui::table(header, stacks.iter().filter_map(row)))?,
    }
    for fleet in fleets.iter().filter(|_| format == Format::Text) {
        ui::print(format_args!("\n{}", fleet.describe()))?;
    }
    Ok(Verdict::Success)
}

fn row(Installed { namespace, record }: &Installed) -> Option<[String; 5]> {
    let (revision, stack) = (record.current()?, &record.stack);
    Some([
        if record.guest.is_some() { format!("{stack} (hosted in {namespace})") } else { stack.clone() },
        revision.number.to_string(),
        if record.uninstalling { "uninstalling".into() } else { revision.state.to_string() },
        revision.time.to_string(),
        revision.addons.iter().join(", "),
    ])
}

fn describe(status: &Status) -> String {
    let Status { stack, cluster, revision, .. } = status;
    let proved = Some(revision.proved.iter().join(", ")).filter(|classes| !classes.is_empty());
    let state = if status.uninstalling { "being uninstalled".into() } else { revision.state.to_string() };
    let mut lines = vec![
        format!("Stack {STRONG}{stack}{STRONG:#} on {cluster}"),
        format!("  revision  {} ({}, {}): {state}", revision.number, revision.cause, revision.time),
        format!("  add-ons   {}", revision.addons.iter().join(", ")),
        format!("  proved    {}", proved.as_deref().unwrap_or("no class")),
        String::new(),
    ];
    lines.extend(status.not_ready.iter().map(|it| ui::wrap(&format!("{BAD}✗{BAD:#} {it}"), "  ")));
    if !status.drift.is_empty() {
        lines.push(format!("{BAD}✗{BAD:#} The cluster differs from the revision. `dunnage apply` would:"));
        lines.push(diff::describe_changes(&status.drift));
    } else if status.not_ready.is_empty() {
        lines.push(format!("{GOOD}✓{GOOD:#} Every object is ready, and as it was applied."));
    }
    lines.join("\n")
}
