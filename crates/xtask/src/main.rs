//! Sandbox, tests, benchmarks, image and generated files.

mod bench;
mod codegen;
mod corpus;
mod demo;
mod dist;
mod image;
mod job;
mod licences;
mod process;
mod sandbox;
mod tarball;
mod test;
mod tools;
mod workspace;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::sandbox::control::{self, Control};

/// Dunnage's development commands
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Start a sandbox, install storage, prove it, and remove the sandbox
    Demo,
    /// Run formatting, lints and every test, or one suite
    Test(test::Args),
    /// Run a command beside real Kubernetes clusters that have no route out
    Sandbox(sandbox::Args),
    /// Run the checks that need outside manifests
    Corpus(corpus::Args),
    /// Time Dunnage beside the peers that are on PATH
    Bench(bench::Args),
    /// Build the container image
    Image(image::Args),
    /// Build a release archive
    Dist(dist::Args),
    /// Check the licences of all that the binary links
    Licences,
    /// Write the generated files
    Codegen(codegen::Args),
    #[command(hide = true)]
    Job(job::Args),
}

fn main() -> ExitCode {
    let program = std::env::args_os().next().unwrap_or_default();
    let inside = Path::new(&program).ends_with(control::PROGRAM);
    let outcome = if inside { Control::parse().run() } else { run(Task::parse()) };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(task: Task) -> Result<ExitCode> {
    match task {
        Task::Sandbox(args) => return Ok((sandbox::run(args)?.code().unwrap_or(1) as u8).into()),
        Task::Demo => demo::run()?,
        Task::Dist(args) => dist::run(args)?,
        Task::Licences => licences::audit()?,
        Task::Test(args) => test::run(args)?,
        Task::Corpus(args) => corpus::run(args)?,
        Task::Bench(args) => bench::run(args)?,
        Task::Image(args) => image::run(args)?,
        Task::Codegen(args) => codegen::run(args)?,
        Task::Job(args) => job::run_here(args)?,
    }
    Ok(ExitCode::SUCCESS)
}
