//! `dunnage completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::flags::ClusterFlags;
use crate::{Verdict, ui};

/// Print a script that completes commands and flags in your shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(dunnage completions bash)
  dunnage completions fish > ~/.config/fish/completions/dunnage.fish")]
pub struct Options {
    /// The shell to write it for
    shell: Shell,
}

pub fn run(options: Options, _cluster: &ClusterFlags) -> anyhow::Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut Cli::command(), "dunnage", &mut script);
    ui::print_data(&String::from_utf8(script)?)?;
    Ok(Verdict::Success)
}
