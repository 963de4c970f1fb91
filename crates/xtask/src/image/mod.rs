//! `cargo xtask image`: Dunnage's container image, built without a container engine.

mod base;
pub mod busybox;
mod layer;
mod oci;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use self::{layer::Layer, oci::Image};
use crate::workspace::{self, VERSION};

/// The name that an archive loads under. No registry serves it.
pub const NAME: &str = concat!("localhost/dunnage:", env!("CARGO_PKG_VERSION"));

#[derive(clap::Args)]
pub struct Args {
    /// Use the debug binary instead of the release one
    #[arg(long)]
    debug: bool,
    /// Where to write the archive [default: target/dunnage-image.tar]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let image = build(&workspace::build_dunnage(!args.debug)?, !args.debug)?;
    let out = args.out.unwrap_or_else(|| workspace::target().join("dunnage-image.tar"));
    image.write_archive(NAME, &out)?;
    println!("{}", out.display());
    Ok(())
}

/// An uncompressed archive beside the binary, rebuilt only when its content would change.
pub fn for_sandbox(binary: &Path) -> Result<PathBuf> {
    let (archive, stamp) = (binary.with_extension("oci.tar"), binary.with_extension("oci.stamp"));
    let inputs = format!("{:?} {:?}", base::layer()?, binary.metadata()?.modified()?);
    if !archive.exists() || fs::read_to_string(&stamp).ok().as_ref() != Some(&inputs) {
        build(binary, false)?.write_archive(NAME, &archive)?;
        fs::write(stamp, inputs)?;
    }
    Ok(archive)
}

pub fn build(binary: &Path, compress: bool) -> Result<Image> {
    let mut top = Layer::new();
    top.copy("usr/local/bin/dunnage", 0o755, binary)?;
    let settings = json!({
        "Entrypoint": ["/usr/local/bin/dunnage"],
        "Env": ["PATH=/usr/local/bin:/usr/bin"],
        "Labels": {
            "org.opencontainers.image.title": "dunnage",
            "org.opencontainers.image.version": VERSION,
        },
    });
    Image::new(settings, vec![fs::read(base::layer()?)?, top.finish()?], compress)
}
