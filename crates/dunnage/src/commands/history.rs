//! `dunnage history`

use clap::Args;
use dunnage_engine::{Error, Revision};
use itertools::Itertools;

use super::apply::find;
use crate::flags::{ClusterFlags, Format, FormatFlag};
use crate::{Verdict, runtime, ui};

/// List a stack's last ten revisions
#[derive(Args)]
#[command(after_help = "Examples:\n  dunnage history storage")]
pub struct Options {
    /// The stack's name
    name: String,
    #[command(flatten)]
    output: FormatFlag,
}

pub fn run(options: Options, flags: &ClusterFlags) -> anyhow::Result<Verdict> {
    let record = runtime::block_on(async {
        let cluster = flags.connect().await?;
        let missing = Error::NotInstalled { stack: options.name.clone(), cluster: cluster.to_string() };
        Ok(find(&cluster, &options.name, flags).await?.ok_or(missing)?.record)
    })?;
    let header = ["REVISION", "TIME", "CAUSE", "STATE", "OBJECTS", "ADD-ONS"];
    match options.output.format {
        Format::Json => ui::print_json(&record)?,
        Format::Text => ui::print(ui::table(header, record.history.iter().map(row)))?,
    }
    Ok(Verdict::Success)
}

fn row(revision: &Revision) -> [String; 6] {
    [
        revision.number.to_string(),
        revision.time.to_string(),
        revision.cause.to_string(),
        revision.state.to_string(),
        revision.objects.to_string(),
        revision.addons.iter().join(", "),
    ]
}
