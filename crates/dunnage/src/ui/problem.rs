//! A problem in users' input, as text.

use dunnage_manifest::{Problem, redact};

use super::style::{ACCENT, BAD, STRONG};
use super::wrap;

/// The place is named but not quoted: broken text cannot be searched for the Secrets in it.
pub fn describe(problem: &Problem) -> String {
    let message = redact::text(&problem.message);
    let mut lines = vec![wrap(&format!("{BAD}error{BAD:#}: {STRONG}{message}{STRONG:#}"), "       ")];
    lines.extend(problem.location.iter().map(|location| format!("  {ACCENT}-->{ACCENT:#} {location}")));
    lines.extend(problem.help.iter().map(|help| wrap(&format!("  {ACCENT}help{ACCENT:#}: {help}"), "        ")));
    lines.join("\n")
}
