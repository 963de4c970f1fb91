//! `cargo xtask dist`: a release archive.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::process::Run;
use crate::tarball::{Tarball, gzip};
use crate::workspace::{self, VERSION};
use crate::{image, licences};

/// Each shell, and the file name that it looks for.
const COMPLETIONS: [(&str, &str); 3] = [("bash", "dunnage.bash"), ("zsh", "_dunnage"), ("fish", "dunnage.fish")];

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    binary: workspace::Binary,
    /// Pack this image archive instead of building one
    #[arg(long, value_name = "ARCHIVE")]
    image: Option<PathBuf>,
    /// Pack a binary that was built on macOS
    #[arg(long, value_name = "FILE")]
    macos_binary: Option<PathBuf>,
    /// Where to write the archive [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let notices = licences::notices()?;
    let native = args.binary.get()?;
    let image = match &args.image {
        Some(file) => fs::read(file).with_context(|| format!("cannot read {}", file.display()))?,
        None => image::build(&native, true)?.archive(image::NAME)?,
    };
    let system = if args.macos_binary.is_some() { "macos" } else { "linux" };
    let name = format!("dunnage-{VERSION}-{system}-{ARCH}");

    let (mut tar, top) = (Tarball::new(), Path::new(&name));
    tar.copy(top.join("dunnage"), 0o755, args.macos_binary.as_ref().unwrap_or(&native))?;
    tar.link(top.join("kubectl-dunnage"), "dunnage")?;
    tar.file(top.join(image::ARCHIVE), 0o644, &image)?;
    tar.file(top.join("THIRD-PARTY-LICENSES"), 0o644, notices.as_bytes())?;
    add_manual(&mut tar, top)?;
    add_help(&mut tar, top, &native)?;

    let out = args.out.unwrap_or_else(|| workspace::target().join("dist"));
    write_with_checksum(&out, &format!("{name}.tar.gz"), &gzip(&tar.finish()?)?)
}

/// The licence, the pages at the root of the repository, and those that they link to.
fn add_manual(tar: &mut Tarball, top: &Path) -> Result<()> {
    for entry in WalkDir::new(workspace::root()).max_depth(1).sort_by_file_name() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy();
        if name == "LICENSE" || name.ends_with(".md") {
            tar.copy(top.join(&*name), 0o644, entry.path())?;
        }
    }
    add_folder(tar, &top.join("docs"), &workspace::root().join("docs"))
}

/// Completions and man pages, which the binary writes itself.
fn add_help(tar: &mut Tarball, top: &Path, binary: &Path) -> Result<()> {
    for (shell, file) in COMPLETIONS {
        let script = Command::new(binary).args(["completions", shell]).read()?;
        tar.file(top.join("completions").join(file), 0o644, script.as_bytes())?;
    }
    let pages = tempfile::tempdir()?;
    Command::new(binary).args(["manual", "--man"]).arg(pages.path()).read()?;
    add_folder(tar, &top.join("man"), pages.path())
}

fn add_folder(tar: &mut Tarball, to: &Path, from: &Path) -> Result<()> {
    for entry in WalkDir::new(from).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            tar.copy(to.join(entry.path().strip_prefix(from)?), 0o644, entry.path())?;
        }
    }
    Ok(())
}

fn write_with_checksum(dir: &Path, name: &str, content: &[u8]) -> Result<()> {
    fs::create_dir_all(dir).with_context(|| format!("cannot make {}", dir.display()))?;
    fs::write(dir.join(name), content)?;
    let checksum = format!("{}  {name}\n", hex::encode(Sha256::digest(content)));
    fs::write(dir.join(format!("{name}.sha256")), checksum)?;
    println!("{}", dir.join(name).display());
    Ok(())
}
