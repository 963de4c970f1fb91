//! Says why storage is not working, from a [`Record`] of what was read. It touches no network.
//!
//! Each object that is not as it should be is a symptom. `causes` lists, for each kind of symptom,
//! what can explain it, in the order of the chain; the first that fits is its fault. Symptoms with
//! the same fault become one [`Problem`].

mod causes;
mod chain;
mod diagnosis;
mod fault;
pub mod installed;
mod part;
mod path;
pub mod record;
mod survey;
mod world;

use std::time::Duration;

pub use chain::{Health, Link, LinkKind};
pub use diagnosis::{Certainty, Diagnosis, Focus, Problem};
pub use record::Record;

/// How long something may wait, with no sign of why, before it counts as stuck.
pub const GRACE: Duration = Duration::from_secs(120);

pub fn diagnose(record: &Record, focus: &Focus, grace: Duration) -> Diagnosis {
    survey::survey(&world::World::new(record, grace), focus)
}
