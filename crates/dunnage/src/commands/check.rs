//! `dunnage check`

use crate::Verdict;
use crate::flags::ClusterFlags;

#[derive(clap::Args)]
pub struct Options {}

pub fn run(_options: Options, _cluster: &ClusterFlags) -> anyhow::Result<Verdict> {
    anyhow::bail!("`check` is not built yet")
}
