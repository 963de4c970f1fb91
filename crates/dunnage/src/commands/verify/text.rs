//! Proofs, for people.

use dunnage_verify::{Outcome, Progress, Report, Status};
use itertools::Itertools;

use crate::commands::doctor;
use crate::ui;
use crate::ui::findings::counted;
use crate::ui::style::{BAD, WARNING};

pub fn show_progress(display: &ui::Progress, event: Progress) {
    match event {
        Progress::Step { task, doing } => display.update(&format!("verify {task}"), doing),
        Progress::Ended { task } => display.end(&format!("verify {task}")),
        Progress::Outcome(outcome) if outcome.status == Status::Failed => {
            display.say(format_args!("{BAD}✗{BAD:#} {outcome}"));
        }
        Progress::Outcome(_) => {}
    }
}

/// The table, what was left, the totals, and the diagnosis of each failure.
pub fn describe(report: &Report) -> String {
    let row = |outcome: &Outcome| {
        let (proof, status) = (outcome.proof.to_string(), outcome.status.to_string());
        [outcome.subject(), proof, status, format!("{:.1}s", outcome.seconds), outcome.detail.clone()]
    };
    let header = ["CLASS", "PROOF", "RESULT", "TIME", "DETAIL"];
    let mut parts = vec![ui::table(header, report.outcomes.iter().map(row)), String::new()];
    let left = |it| ui::wrap(&format!("{WARNING}left{WARNING:#}: {it}"), "      ");
    parts.extend(report.left.iter().map(left));
    if report.swept > 0 {
        parts.push(format!("Cleaned up after {}.", counted(report.swept, "killed run")));
    }
    parts.push(totals(report));

    let problems = report.outcomes.iter().flat_map(|outcome| &outcome.diagnosis);
    let problems = problems.unique_by(|problem| problem.to_string()).cloned().collect_vec();
    if !problems.is_empty() {
        parts.push(format!("\n{}", doctor::describe(&problems).trim_end()));
    }
    parts.join("\n")
}

fn totals(report: &Report) -> String {
    let total = |status| format!("{} {status}", report.outcomes.iter().filter(|it| it.status == status).count());
    let totals = [Status::Passed, Status::Failed, Status::Skipped].map(total).join(", ");
    if report.interrupted { format!("Interrupted: {totals}") } else { totals }
}
