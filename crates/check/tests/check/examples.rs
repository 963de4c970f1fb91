//! Each rule's documented fault is found, and its documented fix cures it.

use std::collections::HashSet;

use dunnage_check::{Context, Report, Rule, check_loaded};
use dunnage_manifest::variables::parse_assignment;
use dunnage_manifest::{ClusterFacts, KubernetesVersion, Source, Variables, read};

/// One side of a rule's diff: `'-'` for the fault, `'+'` for the fix.
pub fn side(rule: &Rule, mark: char) -> String {
    let lines = rule.example.lines().filter_map(|line| line.strip_prefix([' ', mark]));
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn judge(rule: &Rule, mark: char) -> Report {
    let flags = rule.example.lines().next().and_then(|line| line.strip_prefix("# with "));
    let (mut facts, mut variables, mut kubernetes) = (ClusterFacts::default(), Variables::default(), None);
    match flags.map(|flags| flags.split_once(' ').unwrap()) {
        Some(("--var", assignment)) => variables = Variables::new(parse_assignment(assignment)),
        Some(("--kubernetes-version", version)) => kubernetes = version.parse().ok(),
        Some(("a", "cluster")) => facts.version = Some(KubernetesVersion::v1(34)),
        other => assert_eq!(other, None),
    }
    let loaded = read(&Source::new("example.yaml", side(rule, mark)), &variables);
    check_loaded(&loaded, Context { kubernetes, ..Context::new(&facts) })
}

#[test]
fn each_fault_is_found_at_a_line_and_with_help() {
    let is_found = |rule: &&Rule| {
        let mut findings = judge(rule, '-').findings.into_iter();
        findings.any(|finding| finding.rule == rule.name && finding.line.is_some() && !finding.help.is_empty())
    };
    let missed: Vec<_> = Rule::all().filter(|rule| !is_found(rule)).map(|rule| rule.name).collect();
    assert_eq!(missed, [""; 0]);
}

#[test]
fn each_fix_cures_its_fault_and_leaves_no_error() {
    let left = |rule: &'static Rule| {
        let findings = judge(rule, '+').findings.into_iter();
        let wrong = findings.filter(|finding| finding.rule == rule.name || finding.is_error());
        wrong.map(|finding| format!("after the fix of {}: {finding}", rule.name))
    };
    assert_eq!(Rule::all().flat_map(left).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn rules_have_names_of_their_own_and_diffs_that_lose_no_line() {
    let mut names = HashSet::new();
    for rule in Rule::all() {
        assert!(names.insert(rule.name), "{}", rule.name);
        assert!(rule.example.lines().skip(1).all(|line| line.starts_with([' ', '-', '+'])), "{}", rule.name);
    }
}
