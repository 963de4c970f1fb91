//! Findings that are known already. They are matched without their lines, so edits nearby do not revive them.

use std::collections::HashMap;
use std::path::Path;

use anyhow::ensure;
use dunnage_check::{Finding, Severity};
use dunnage_manifest::{Source, read_as};
use itertools::Itertools;
use serde::Deserialize;

use super::REPORT_VERSION;

#[derive(Deserialize)]
struct Saved {
    version: u32,
    findings: Vec<Key>,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
struct Key {
    rule: String,
    severity: Severity,
    message: String,
    file: Option<String>,
    object: Option<String>,
}

#[derive(Default)]
pub struct Baseline(HashMap<Key, usize>);

pub fn read(path: &Path) -> anyhow::Result<Baseline> {
    let name = path.display();
    let saved = Source::open(path).and_then(|source| read_as::<Saved>(&source));
    let saved = saved.map_err(|problem| {
        problem.with_help(format!("write the baseline with `dunnage check PATH --format json > {name}`"))
    })?;
    ensure!(
        saved.version == REPORT_VERSION,
        "{name} is a report of version {}; write it again with this Dunnage",
        saved.version
    );
    Ok(Baseline(saved.findings.into_iter().map(Key::plain).counts()))
}

impl Baseline {
    /// Gives the number of findings that were known. One entry excuses one finding.
    pub fn remove_from(mut self, findings: &mut Vec<Finding>) -> usize {
        let before = findings.len();
        findings.retain(|finding| match self.0.get_mut(&Key::of(finding)).filter(|left| **left > 0) {
            Some(left) => {
                *left -= 1;
                false
            }
            None => true,
        });
        before - findings.len()
    }
}

impl Key {
    fn of(finding: &Finding) -> Self {
        let Finding { rule, severity, message, file, object, .. } = finding;
        let object = object.as_ref().map(ToString::to_string);
        Self { rule: rule.to_string(), severity: *severity, message: message.clone(), file: file.clone(), object }
            .plain()
    }

    /// `check .` and `check deploy` name one file in two ways.
    fn plain(self) -> Self {
        Self { file: self.file.map(|file| file.trim_start_matches("./").to_owned()), ..self }
    }
}
