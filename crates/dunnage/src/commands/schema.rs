//! `dunnage schema`

use dunnage_stack::Stack;

use crate::{Verdict, ui};

/// Print the Stack's JSON Schema, for editors
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dunnage schema > stack.schema.json")]
pub struct Options {}

pub fn run(_: Options) -> anyhow::Result<Verdict> {
    ui::print_json(&Stack::json_schema())?;
    Ok(Verdict::Success)
}
