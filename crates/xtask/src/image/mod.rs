//! `cargo xtask image`: Dunnage's container image, built without a container engine.

mod base;
pub mod busybox;
mod oci;
mod push;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use self::oci::Image;
use crate::tarball::Tarball;
use crate::workspace::{self, VERSION};

/// The name that an archive loads under. No registry serves it.
pub const NAME: &str = concat!("localhost/dunnage:", env!("CARGO_PKG_VERSION"));
pub const ARCHIVE: &str = "dunnage-image.tar";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    binary: workspace::Binary,
    /// Where to write the archive [default: target/dunnage-image.tar]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also publish the image, with the credentials of `docker login`, and print its digest
    #[arg(long, value_name = "REFERENCE")]
    push: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let destination = args.push.as_deref().map(push::destination).transpose()?;
    let image = build(&args.binary.get()?, true)?;
    let out = args.out.unwrap_or_else(|| workspace::target().join(ARCHIVE));
    fs::write(&out, image.archive(NAME)?).with_context(|| format!("cannot write {}", out.display()))?;
    eprintln!("Wrote {}, which loads as {NAME}", out.display());
    if let Some(destination) = destination {
        let pushed = push::push(&image, &destination);
        println!("{}", pushed.with_context(|| format!("cannot push {destination}"))?);
    }
    Ok(())
}

/// An uncompressed archive beside the binary, rebuilt only when its content would change.
pub fn for_sandbox(binary: &Path) -> Result<PathBuf> {
    let (archive, stamp) = (binary.with_extension("oci.tar"), binary.with_extension("oci.stamp"));
    let inputs = format!("{:?} {:?}", base::layer()?, binary.metadata()?.modified()?);
    if !archive.exists() || fs::read_to_string(&stamp).ok().as_ref() != Some(&inputs) {
        // Renamed into place, because a sandbox that is starting may be reading the old one.
        let partial = archive.with_added_extension(std::process::id().to_string());
        fs::write(&partial, build(binary, false)?.archive(NAME)?)?;
        fs::rename(partial, &archive)?;
        fs::write(stamp, inputs)?;
    }
    Ok(archive)
}

pub fn build(binary: &Path, compress: bool) -> Result<Image> {
    let mut top = Tarball::new();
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
