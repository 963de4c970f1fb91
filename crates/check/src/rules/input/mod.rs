//! What keeps input from becoming objects. The loader finds most of it; these rules give it names.

mod bad_variable;
mod invalid_input;
mod invalid_yaml;
mod unfilled_variable;
mod unknown_rule;

use dunnage_manifest::{Problem, ProblemKind};
use dunnage_stack::spec::Allow;

use super::Rule;
use crate::{Finding, Report, Severity};

pub(super) const RULES: &[Rule] =
    &[invalid_yaml::RULE, invalid_input::RULE, bad_variable::RULE, unfilled_variable::RULE, unknown_rule::RULE];

/// No excerpt is shown: text that did not parse cannot be searched for the Secrets in it.
pub(crate) fn report(problems: &[Problem], allow: &[Allow]) -> Report {
    let mut report = Report::default();
    for problem in problems {
        let (rule, usual_help) = match problem.kind {
            ProblemKind::Foreign => {
                report.leave_unchecked("other YAML");
                continue;
            }
            ProblemKind::Syntax => (invalid_yaml::RULE, "check the indentation and the quotes here"),
            ProblemKind::Limit => (invalid_yaml::RULE, "split the input up"),
            ProblemKind::Variable => (bad_variable::RULE, "correct the expression, or its value"),
            ProblemKind::Unreadable | ProblemKind::Invalid => (invalid_input::RULE, "correct the input"),
        };
        if allow.iter().any(|allow| allow.rule == rule.name && allow.object.is_none()) {
            report.allowed += 1;
            continue;
        }
        let help = problem.help.as_deref().unwrap_or(usual_help);
        let finding = Finding::new(rule.name, Severity::Error, &problem.message, help);
        report.findings.push(finding.at(problem.location.as_ref()));
    }
    report
}
