//! The checkout, and building in it.

use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is in crates/")
}

/// The build folder.
pub fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub fn cargo(words: &str) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root()).args(words.split_whitespace());
    // `cargo run` sets these for us. Build scripts watch them, and would run again.
    let ours = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(ours)) {
        cargo.env_remove(name);
    }
    cargo
}

/// Which binary goes into an image or an archive.
#[derive(clap::Args)]
pub struct Binary {
    /// Use the debug binary instead of the release one
    #[arg(long, conflicts_with = "binary")]
    debug: bool,
    /// Use this binary instead of building one
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

impl Binary {
    pub fn get(self) -> Result<PathBuf> {
        self.binary.map_or_else(|| build_dunnage(!self.debug), Ok)
    }
}

/// Builds the `dunnage` binary and returns its path.
pub fn build_dunnage(release: bool) -> Result<PathBuf> {
    // With the whole workspace's features, a debug build shares its dependencies with the tests.
    let scope = if release { "--release --package dunnage" } else { "--workspace" };
    executable(&mut cargo(&format!("build {scope} --bin dunnage")), "dunnage")
}

/// Runs a cargo command, and returns the path of the executable that it builds for the crate in `folder`.
pub fn executable(cargo: &mut Command, folder: &str) -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Message {
        manifest_path: PathBuf,
        executable: Option<PathBuf>,
    }
    cargo.args(["--quiet", "--message-format=json-render-diagnostics"]);
    let output = cargo.stderr(Stdio::inherit()).output().context("cannot start cargo")?;
    ensure!(output.status.success(), "the build failed");
    let lines = output.stdout.lines().map_while(Result::ok);
    let messages = lines.filter_map(|line| serde_json::from_str::<Message>(&line).ok());
    let built =
        messages.filter(|it| it.manifest_path.ends_with(format!("{folder}/Cargo.toml"))).filter_map(|it| it.executable);
    built.last().context("cargo built no executable")
}
