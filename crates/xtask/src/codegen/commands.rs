//! The command reference.

use anyhow::Result;

use super::{Generated, Generator};
use crate::job::Context;

pub const GENERATORS: &[Generator] = &[Generator { name: "commands", generate }];

fn generate(context: &Context) -> Result<Vec<Generated>> {
    let content = context.dunnage("manual").ok().stdout.into();
    Ok(vec![Generated { path: "docs/commands.md".into(), content }])
}
