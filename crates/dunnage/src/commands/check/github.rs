//! Findings as GitHub Actions' workflow commands, which annotate a pull request.

use dunnage_check::{Finding, Severity};
use itertools::Itertools;

pub fn annotation(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let properties = [
        ("file", finding.file.as_ref().map(|file| file.trim_start_matches("./").to_owned())),
        ("line", finding.line.map(|line| line.to_string())),
        ("col", finding.column.map(|column| column.to_string())),
        ("title", Some(finding.rule.to_owned())),
    ];
    let property = |(name, value): (&str, Option<String>)| {
        Some(format!("{name}={}", escape(&value?).replace(':', "%3A").replace(',', "%2C")))
    };
    let properties = properties.into_iter().filter_map(property).join(",");
    format!("::{level} {properties}::{}\n", escape(&super::with_help(finding)))
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
