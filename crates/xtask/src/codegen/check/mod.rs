//! The rule reference and the checker's schemas.

mod schemas;

use anyhow::Result;
pub use schemas::openapi;

use super::{Generated, Generator};
use crate::job::Context;

pub const GENERATORS: &[Generator] = &[
    Generator { name: "check-rules", generate: rules },
    Generator { name: "check-schemas", generate: schemas::generate },
];

fn rules(context: &Context) -> Result<Vec<Generated>> {
    let page = context.dunnage("check --explain all").ok().stdout;
    Ok(vec![Generated { path: "docs/rules.md".into(), content: page.into() }])
}
