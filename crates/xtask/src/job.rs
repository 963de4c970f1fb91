//! What corpus checks and benchmarks share: a name, and perhaps a sandbox to run in.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use dunnage_e2e::Cmd;

use crate::sandbox::{Sandbox, Shape};
use crate::tools::conda;

pub struct Job {
    /// Such as `check-speed`. Giving the start of a name runs all that share it.
    pub name: &'static str,
    /// With a shape, `run` is called inside a new sandbox, where `dunnage_e2e::Cluster` works.
    pub sandbox: Option<Shape>,
    pub run: fn(&Context) -> Result<()>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Task {
    Corpus,
    Bench,
}

impl Task {
    fn jobs(self) -> impl Iterator<Item = &'static Job> {
        let lists = match self {
            Self::Corpus => crate::corpus::CHECKS,
            Self::Bench => crate::bench::BENCHMARKS,
        };
        lists.iter().copied().flatten()
    }
}

pub struct Context {
    pub binary: PathBuf,
    pub inputs: Option<PathBuf>,
    /// Archives to load on the nodes of any sandbox.
    pub images: Vec<PathBuf>,
}

impl Context {
    /// `dunnage WORDS`. Outside a sandbox it gets no kubeconfig.
    pub fn dunnage(&self, words: &str) -> Cmd {
        self.isolated(&self.binary).words(words)
    }

    /// `kubectl WORDS`. Outside a sandbox it gets no kubeconfig.
    pub fn kubectl(&self, words: &str) -> Result<Cmd> {
        Ok(self.isolated(&conda::kubernetes("newest")?.join("kubectl")).words(words))
    }

    /// Any program, kept from the caller's own kubeconfig.
    pub fn isolated(&self, program: &Path) -> Cmd {
        let kubeconfig = dunnage_e2e::Layout::current().map(|sandbox| sandbox.kubeconfig());
        Cmd::new(program).env("KUBECONFIG", kubeconfig.unwrap_or("/dev/null".into()))
    }

    /// A path in the folder of outside manifests.
    pub fn input(&self, path: &str) -> Result<PathBuf> {
        let path = self.inputs.as_ref().context("this needs --inputs DIR")?.join(path);
        ensure!(path.exists(), "there is no {}", path.display());
        Ok(path)
    }
}

/// Runs the jobs whose names start with `prefix`, all of them even if some fail.
pub fn run_matching(task: Task, prefix: Option<&str>, context: &Context) -> Result<()> {
    let all: Vec<&Job> = task.jobs().collect();
    let chosen: Vec<_> = all.iter().filter(|job| job.name.starts_with(prefix.unwrap_or(""))).collect();
    let names: Vec<_> = all.iter().map(|job| job.name).collect();
    ensure!(!chosen.is_empty(), "nothing has that name; choose from {}", names.join(", "));
    let mut failed = Vec::new();
    for job in chosen {
        eprintln!("\n== {}", job.name);
        if !run_apart(task, job, context)? {
            failed.push(job.name);
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}

/// Runs a job in a process of its own, so that a failed assertion stops no other.
fn run_apart(task: Task, job: &Job, context: &Context) -> Result<bool> {
    let mut command: Vec<OsString> = vec![
        std::env::current_exe()?.into(),
        "job".into(),
        format!("{task:?}").into(),
        job.name.into(),
        (&context.binary).into(),
    ];
    command.extend(context.inputs.iter().map(OsString::from));
    let status = match job.sandbox {
        Some(shape) => {
            Sandbox { images: context.images.clone(), ..Sandbox::new(shape, &context.binary) }.run(&command)?
        }
        None => std::process::Command::new(&command[0]).args(&command[1..]).status()?,
    };
    Ok(status.success())
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(ignore_case = true)]
    task: Task,
    name: String,
    binary: PathBuf,
    inputs: Option<PathBuf>,
}

/// The other half of [`run_apart`].
pub fn run_here(args: Args) -> Result<()> {
    let job = args.task.jobs().find(|job| job.name == args.name).context("there is no such job")?;
    (job.run)(&Context { binary: args.binary, inputs: args.inputs, images: Vec::new() })
}
