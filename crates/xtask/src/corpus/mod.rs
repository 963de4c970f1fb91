//! `cargo xtask corpus`: checks against other people's manifests, which the repository does not hold.

mod catalog;
mod check;
mod cluster;
mod drivers;
mod export;

use std::path::PathBuf;

use anyhow::{Context as _, Result};

use crate::job::{self, Context, Job, Task};
use crate::workspace;

pub const CHECKS: &[&[Job]] = &[drivers::JOBS, check::JOBS, catalog::JOBS, cluster::JOBS, export::JOBS];

#[derive(clap::Args)]
pub struct Args {
    /// The folder of outside manifests
    dir: PathBuf,
    /// Run only the checks whose names start with this
    name: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let inputs = args.dir.canonicalize().with_context(|| format!("cannot read {}", args.dir.display()))?;
    let binary = workspace::build_dunnage(false)?;
    let context = Context { binary, inputs: Some(inputs), images: Vec::new() };
    job::run_matching(Task::Corpus, args.name.as_deref(), &context)
}
