//! Rules that find storage faults in objects.
//!
//! [`check`] judges one cluster's objects. [`check_paths`] first works out which files make up a cluster.
//! Each [`Rule`] is one file under `rules/`, and reads the model under `model/`, which is built once a set.

mod context;
mod excerpt;
mod finding;
mod gate;
mod judge;
mod model;
mod rules;
mod schema;
mod sink;

pub use context::{Context, Lookup, Report};
pub use finding::{Excerpt, Finding, Severity};
pub use gate::{Gate, check_paths};
pub use judge::{check, check_loaded};
pub use rules::{GROUPS, Group, Rule};
pub use sink::{ALLOW_ANNOTATION, ALLOWABLE_REFUSALS};
