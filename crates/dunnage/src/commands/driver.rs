//! `dunnage driver`

pub use dunnage_local::Options;

use crate::Verdict;
use crate::flags::ClusterFlags;

/// The driver finds its cluster as any pod does.
pub fn run(options: Options, _: &ClusterFlags) -> anyhow::Result<Verdict> {
    tracing_subscriber::fmt().with_target(false).with_writer(std::io::stderr).init();
    dunnage_local::run(options)?;
    Ok(Verdict::Success)
}
