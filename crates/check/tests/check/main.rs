//! The rules, through the crate's public interface.

mod cluster;
mod examples;
mod properties;
mod secrets;
mod variations;

use dunnage_check::{Context, Report, Severity, check_loaded};
use dunnage_manifest::{ClusterFacts, Loaded, Source, Variables, read};

const DRIVER: &str = include_str!("driver.yaml");

fn load(text: &str) -> Loaded {
    read(&Source::new("test.yaml", text), &Variables::default())
}

fn offline(text: &str) -> Report {
    check_loaded(&load(text), Context::new(&ClusterFacts::default()))
}

/// The errors and warnings, as `severity rule`.
fn alarms(report: &Report) -> Vec<String> {
    let grave = report.findings.iter().filter(|finding| finding.severity != Severity::Note);
    grave.map(|finding| format!("{} {}", finding.severity, finding.rule)).collect()
}
