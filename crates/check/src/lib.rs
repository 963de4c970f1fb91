//! Rules that find storage faults in objects.

mod context;
mod finding;

pub use context::{Context, Lookup, Report};
use dunnage_manifest::Object;
pub use finding::{Excerpt, Finding, Severity};

/// Judges one cluster's worth of objects.
pub fn check<'a>(objects: impl IntoIterator<Item = &'a Object>, _context: Context<'a>) -> Report {
    Report { objects: objects.into_iter().count(), ..Report::default() }
}
