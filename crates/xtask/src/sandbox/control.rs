//! The `sandbox` program, which is on PATH inside a sandbox. It is xtask under another name.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use super::lease::Lease;
use super::plan::Plan;
use super::{boot, control_plane, init, loops, node};

pub const PROGRAM: &str = "sandbox";

/// Stops, starts and enters parts of the sandbox that it runs in
#[derive(Parser)]
#[command(name = PROGRAM)]
pub struct Control {
    /// The cluster to act on
    #[arg(long, global = true, default_value = "cluster-1")]
    context: String,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Run a command on a node
    Exec {
        node: String,
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<OsString>,
    },
    /// Kill a node; it loses its mounts and loop devices, and keeps its disk
    StopNode { node: String },
    /// Start a stopped node, and wait until it is Ready
    StartNode { node: String },
    /// Kill the API server
    StopApi,
    /// Start the API server again, and wait until it is ready
    StartApi,
    /// List the loop devices whose files are on a node's disk
    LoopDevices { node: String },
    #[command(hide = true)]
    Init {
        #[arg(last = true)]
        command: Vec<OsString>,
    },
    #[command(hide = true)]
    BootNode { node: String },
    #[command(hide = true)]
    CleanUp,
}

impl Control {
    pub fn run(self) -> Result<ExitCode> {
        let plan = Plan::load()?;
        let cluster = || plan.cluster(&self.context);
        let named = |name: &str| cluster()?.node(name);
        match &self.action {
            Action::Init { command } => return init::run(&plan, command),
            Action::BootNode { node } => boot::run(named(node)?)?,
            Action::CleanUp => Lease::inherit(&plan.layout)?.release()?,
            Action::Exec { node, command } => node::exec(named(node)?, command)?,
            Action::StopNode { node } => node::stop(named(node)?)?,
            Action::StartNode { node } => {
                node::start(named(node)?)?;
                node::wait_ready(named(node)?)?;
            }
            Action::StopApi => control_plane::api_server(cluster()?).kill()?,
            Action::StartApi => {
                control_plane::start_api_server(cluster()?)?;
                control_plane::wait_for_api_server(cluster()?)?;
            }
            // The first device is the disk itself.
            Action::LoopDevices { node } => {
                for device in loops::under(&named(node)?.dir())?.iter().skip(1) {
                    println!("{device}");
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
