//! `dunnage rollback`

use clap::Args;
use dunnage_engine::{Engine, Goal};
use dunnage_stack::spec::Allow;

use super::apply::{GuestFlag, RunFlags, carry_out};
use super::diff;
use crate::flags::ClusterFlags;
use crate::{Verdict, runtime};

/// Put an earlier revision of a stack back. Secrets stay as they are
#[derive(Args)]
#[command(after_help = "Examples:\n  dunnage rollback storage\n  dunnage rollback storage 3 --dry-run")]
pub struct Options {
    /// The stack's name
    name: String,
    /// The revision, from `dunnage history` [default: the last good one before the current]
    revision: Option<u32>,
    /// Show the changes as `diff` does, and make none
    #[arg(long)]
    dry_run: bool,
    /// Stop after waiting, without proving the classes
    #[arg(long)]
    no_verify: bool,
    /// Go ahead in spite of this refusal
    #[arg(long, value_name = "RULE", value_parser = ["data-moves"])]
    allow: Option<String>,
    #[command(flatten)]
    guest: GuestFlag,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(options: Options, cluster: &ClusterFlags) -> anyhow::Result<Verdict> {
    let goal = Goal::Rollback { name: &options.name, revision: options.revision };
    let allow = options.allow.iter().map(|rule| Allow { rule: rule.clone(), object: None }).collect();
    let limits = options.run.limit(dunnage_engine::Options { allow, ..Default::default() }, options.no_verify);
    runtime::block_on_cancellable(async |cancel| {
        let engine = Engine { cancel, ..options.guest.by_name(&options.name, cluster).await? };
        if options.dry_run {
            return diff::show(&engine.plan(goal, &limits).await?, options.run.output.format);
        }
        carry_out(engine, goal, &limits, &options.run).await
    })
}
