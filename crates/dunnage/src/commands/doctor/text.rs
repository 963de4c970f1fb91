//! A diagnosis, for people.

use dunnage_check::Severity;
use dunnage_doctor::{Certainty, Problem};
use itertools::Itertools;

use crate::ui;
use crate::ui::style::{ACCENT, BAD, STRONG, WARNING};

const AFFECTED_NAMED: usize = 3;

/// Problems in the manner of `check`'s findings, each followed by an empty line.
pub fn describe(problems: &[Problem]) -> String {
    problems.iter().map(|problem| describe_one(problem) + "\n").join("\n")
}

fn describe_one(problem: &Problem) -> String {
    let finding = &problem.finding;
    let style = match finding.severity {
        Severity::Error => BAD,
        Severity::Warning => WARNING,
        Severity::Note => ACCENT,
    };
    let doubt = if problem.certainty == Certainty::Suspected { " (suspected)" } else { "" };
    let (severity, rule, message) = (finding.severity, finding.rule, &finding.message);
    let title = format!("{style}{severity}[{rule}]{style:#}: {STRONG}{message}{STRONG:#}{doubt}");
    let mut lines = vec![ui::wrap(&title, "  ")];
    lines.extend(finding.object.iter().map(|object| prose("in", &object.to_string())));
    lines.extend(problem.evidence.iter().map(|evidence| prose("seen", evidence)));
    lines.extend(affected(&problem.affected).map(|objects| prose("affects", &objects)));
    // Text to paste is never wrapped.
    let mut help = finding.help.lines();
    lines.extend(help.next().map(|first| prose("help", first)));
    lines.extend(help.map(|pasted| format!("    {pasted}")));
    lines.extend(problem.next.iter().map(|command| labelled("next", command)));
    lines.join("\n")
}

fn affected(objects: &[String]) -> Option<String> {
    let named = objects.iter().take(AFFECTED_NAMED).join(", ");
    match objects.len().saturating_sub(AFFECTED_NAMED) {
        0 => Some(named).filter(|named| !named.is_empty()),
        more => Some(format!("{named} and {more} more")),
    }
}

fn prose(label: &str, text: &str) -> String {
    ui::wrap(&labelled(label, text), "    ")
}

fn labelled(label: &str, text: &str) -> String {
    format!(
        "  {ACCENT}={ACCENT:#} {STRONG}{label}{STRONG:#}: {}",
        text.replace(char::is_control, "\u{fffd}")
    )
}
