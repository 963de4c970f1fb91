//! `cargo xtask codegen`: files that are generated, and committed.

pub mod catalog;
pub mod check;
mod commands;
mod stack;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};

use crate::job::Context;
use crate::workspace;

const ALL: &[&[Generator]] = &[check::GENERATORS, commands::GENERATORS, catalog::GENERATORS, stack::GENERATORS];

pub struct Generator {
    pub name: &'static str,
    pub generate: fn(&Context) -> Result<Vec<Generated>>,
}

pub struct Generated {
    /// From the root of the repository.
    pub path: PathBuf,
    pub content: Vec<u8>,
}

#[derive(clap::Args)]
pub struct Args {
    /// Run only the generators whose names start with this
    pub name: Option<String>,
    /// Write nothing, and fail if a file is out of date
    #[arg(long)]
    pub check: bool,
}

pub fn run(args: Args) -> Result<()> {
    let prefix = args.name.unwrap_or_default();
    let all = ALL.iter().copied().flatten();
    let chosen: Vec<_> = all.filter(|generator| generator.name.starts_with(&prefix)).collect();
    ensure!(prefix.is_empty() || !chosen.is_empty(), "no generator's name starts with {prefix}");
    let context = Context { binary: workspace::build_dunnage(false)?, inputs: None, images: Vec::new() };

    let mut stale = Vec::new();
    for generator in chosen {
        let files = (generator.generate)(&context).with_context(|| format!("generator {}", generator.name))?;
        stale.extend(files.into_iter().filter(|file| !file.is_current()));
    }
    if args.check {
        let paths: Vec<_> = stale.iter().map(|file| file.path.to_string_lossy()).collect();
        ensure!(paths.is_empty(), "out of date: {}; run `cargo xtask codegen`", paths.join(", "));
    }
    stale.iter().try_for_each(Generated::write)
}

impl Generated {
    fn is_current(&self) -> bool {
        fs::read(workspace::root().join(&self.path)).is_ok_and(|content| content == self.content)
    }

    fn write(&self) -> Result<()> {
        let path = workspace::root().join(&self.path);
        fs::create_dir_all(path.with_file_name(""))?;
        println!("Wrote {}", self.path.display());
        Ok(fs::write(path, &self.content)?)
    }
}
