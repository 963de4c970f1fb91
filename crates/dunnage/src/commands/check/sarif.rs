//! Findings as a SARIF 2.1.0 log, for code scanning.

use dunnage_check::{Finding, Rule};
use itertools::Itertools;
use serde_json::{Value, json};

pub fn log(findings: &[Finding]) -> Value {
    let used = findings.iter().map(|finding| finding.rule).unique().filter_map(|name| Rule::named(name).ok());
    let rules = used.map(|rule| json!({ "id": rule.name, "fullDescription": { "text": rule.about } }));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "dunnage", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect_vec() } },
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect_vec(),
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let location = finding.file.as_ref().map(|file| {
        json!({ "physicalLocation": {
            "artifactLocation": { "uri": uri(file) },
            "region": { "startLine": finding.line, "startColumn": finding.column },
        } })
    });
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": { "text": super::with_help(finding) },
        "locations": location.into_iter().collect_vec(),
    })
}

fn uri(file: &str) -> String {
    let encode = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    scheme.to_owned() + &file.trim_start_matches("./").bytes().map(encode).collect::<String>()
}
