//! The licences of the crates that the binary links.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::Deserialize;
use spdx::{Expression, ParseMode};

use crate::process::Run;
use crate::workspace::cargo;

/// Permissive licences, which ask only that their notice goes with the binary.
const ALLOWED: &str = "0BSD Apache-2.0 BSD-2-Clause BSD-3-Clause BSL-1.0 CC0-1.0 \
                       CDLA-Permissive-2.0 ISC MIT MIT-0 Unicode-3.0 Zlib";
const RELEASED_TARGETS: [&str; 4] =
    ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "x86_64-apple-darwin", "aarch64-apple-darwin"];

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    source: Option<String>,
    manifest_path: PathBuf,
}

pub fn audit() -> Result<()> {
    eprintln!("All {} linked crates have permissive licences", audited()?.len());
    Ok(())
}

/// Every linked crate, then every distinct licence text under the crates that ship it.
pub fn notices() -> Result<String> {
    let mut list = String::from("Dunnage links these crates.\n\n");
    let mut texts = BTreeMap::<String, Vec<String>>::new();
    for package in audited()? {
        list += &format!("{}: {}\n", package.id(), package.licence());
        for text in package.licence_texts()? {
            texts.entry(text).or_default().push(package.id());
        }
    }
    let sections = texts.iter().map(|(text, ids)| format!("\n\n===== {}\n\n{text}", ids.join(", ")));
    Ok(list + &sections.collect::<String>())
}

fn audited() -> Result<Vec<Package>> {
    let packages = linked()?;
    let refused = packages.iter().filter(|package| !is_allowed(package.licence()));
    let refused = refused.map(|package| format!("{} ({})", package.id(), package.licence())).join(", ");
    ensure!(refused.is_empty(), "these crates' licences are not on the allowed list: {refused}");
    Ok(packages)
}

fn linked() -> Result<Vec<Package>> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }
    let tree = cargo("tree --package dunnage --edges normal,no-proc-macro --prefix none")
        .args(RELEASED_TARGETS.map(|target| format!("--target={target}")))
        .read()?;
    let ids: BTreeSet<_> = tree.lines().map(|line| line.split(' ').take(2).join(" ")).collect();
    let Metadata { mut packages } = serde_json::from_str(&cargo("metadata --format-version 1").read()?)?;
    packages.retain(|package| package.source.is_some() && ids.contains(&package.id()));
    ensure!(!packages.is_empty(), "cargo listed no dependencies");
    Ok(packages)
}

fn is_allowed(licence: &str) -> bool {
    Expression::parse_mode(licence, ParseMode::LAX).is_ok_and(|expression| {
        expression.evaluate(|term| term.license.id().is_some_and(|id| ALLOWED.split_whitespace().contains(&id.name)))
    })
}

impl Package {
    /// As `cargo tree` prints it.
    fn id(&self) -> String {
        format!("{} v{}", self.name, self.version)
    }

    fn licence(&self) -> &str {
        self.license.as_deref().unwrap_or("none stated")
    }

    /// Also those of C code that the crate carries in a folder of its own.
    fn licence_texts(&self) -> Result<BTreeSet<String>> {
        let mut texts = BTreeSet::new();
        for entry in walkdir::WalkDir::new(self.manifest_path.with_file_name("")).max_depth(4) {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy();
            let starts = ["LICEN", "COPYING", "COPYRIGHT", "NOTICE", "license"];
            if entry.file_type().is_file() && starts.iter().any(|start| name.starts_with(start)) {
                texts.insert(String::from_utf8_lossy(&fs::read(entry.path())?).trim().to_owned());
            }
        }
        Ok(texts)
    }
}

#[cfg(test)]
mod tests {
    use super::is_allowed;

    #[test]
    fn a_choice_needs_one_allowed_licence_and_a_combination_all() {
        assert!(is_allowed("MIT OR GPL-3.0-only") && is_allowed("MIT/Apache-2.0"));
        assert!(!is_allowed("MIT AND GPL-3.0-only") && !is_allowed("none stated"));
    }
}
