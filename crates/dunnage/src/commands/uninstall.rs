//! `dunnage uninstall`

use clap::Args;
use dunnage_engine::{Engine, Goal};

use super::apply::{GuestFlag, RunFlags, carry_out};
use super::diff;
use crate::flags::ClusterFlags;
use crate::{Verdict, runtime};

/// Remove a stack, unless volumes still need it. Namespaces, CRDs and data stay
#[derive(Args)]
#[command(after_help = "Examples:\n  dunnage uninstall storage --dry-run\n  dunnage uninstall storage --yes")]
pub struct Options {
    /// The stack's name
    name: String,
    /// Show the changes as `diff` does, and make none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    guest: GuestFlag,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(options: Options, cluster: &ClusterFlags) -> anyhow::Result<Verdict> {
    let goal = Goal::Uninstall { name: &options.name };
    let limits = options.run.limit(dunnage_engine::Options::default(), true);
    runtime::block_on_cancellable(async |cancel| {
        let engine = Engine { cancel, ..options.guest.by_name(&options.name, cluster).await? };
        if options.dry_run {
            return diff::show(&engine.plan(goal, &limits).await?, options.run.output.format);
        }
        carry_out(engine, goal, &limits, &options.run).await
    })
}
