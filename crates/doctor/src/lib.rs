//! Says why storage is not working, from a [`Record`] of what was read. It touches no network.

mod diagnosis;
pub mod installed;
pub mod record;

use std::time::Duration;

pub use diagnosis::{Certainty, Diagnosis, Focus, Problem};
pub use record::Record;

/// How long something may wait, with no sign of why, before it counts as stuck.
pub const GRACE: Duration = Duration::from_secs(120);

pub fn diagnose(record: &Record, _focus: &Focus, _grace: Duration) -> Diagnosis {
    let sides = std::iter::once(&record.installs).chain(&record.management);
    let problem = |finding| Problem {
        finding,
        certainty: Certainty::Known,
        evidence: Vec::new(),
        next: None,
        affected: Vec::new(),
    };
    let findings = sides.flat_map(|side| side.check().findings).map(problem).collect();
    Diagnosis { findings, unseen: record.unseen.clone() }
}
