//! One module for each command: its flags, and how it prints its result.

mod agent;
mod apply;
mod catalog;
mod check;
mod completions;
mod diff;
mod doctor;
mod driver;
mod export;
mod history;
mod init;
mod manual;
mod operator;
mod render;
mod rollback;
mod schema;
mod status;
mod uninstall;
mod verify;

use clap::{Parser, Subcommand};

use crate::Verdict;
use crate::flags::ClusterFlags;

/// Working storage for Kubernetes: check, install, upgrade, prove and diagnose storage drivers
#[derive(Parser)]
#[command(name = "dunnage", version, max_term_width = 100)]
#[command(
    after_help = "Examples:\n  dunnage init && dunnage apply\n  dunnage check ./csi-driver.yaml\n  dunnage doctor pvc/data"
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    cluster: ClusterFlags,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Options),
    Catalog(catalog::Options),
    Render(render::Options),
    Check(check::Options),
    Diff(diff::Options),
    Apply(apply::Options),
    Status(status::Options),
    History(history::Options),
    Rollback(rollback::Options),
    Uninstall(uninstall::Options),
    Verify(verify::Options),
    Doctor(doctor::Options),
    Export(export::Options),
    Operator(operator::Options),
    Schema(schema::Options),
    Completions(completions::Options),
    #[command(hide = true)]
    Manual(manual::Options),
    #[command(hide = true)]
    Driver(driver::Options),
    #[command(hide = true)]
    Agent(agent::Options),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<Verdict> {
        let cluster = &self.cluster;
        match self.command {
            Command::Init(options) => init::run(options, cluster),
            Command::Catalog(options) => catalog::run(options, cluster),
            Command::Render(options) => render::run(options, cluster),
            Command::Check(options) => check::run(options, cluster),
            Command::Diff(options) => diff::run(options, cluster),
            Command::Apply(options) => apply::run(options, cluster),
            Command::Status(options) => status::run(options, cluster),
            Command::History(options) => history::run(options, cluster),
            Command::Rollback(options) => rollback::run(options, cluster),
            Command::Uninstall(options) => uninstall::run(options, cluster),
            Command::Verify(options) => verify::run(options, cluster),
            Command::Doctor(options) => doctor::run(options, cluster),
            Command::Export(options) => export::run(options, cluster),
            Command::Operator(options) => operator::run(options, cluster),
            Command::Schema(options) => schema::run(options),
            Command::Completions(options) => completions::run(options, cluster),
            Command::Manual(options) => manual::run(options, cluster),
            Command::Driver(options) => driver::run(options, cluster),
            Command::Agent(options) => agent::run(options, cluster),
        }
    }
}
