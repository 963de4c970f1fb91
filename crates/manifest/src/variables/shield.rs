//! Parses templates such as `cidrs: [${CIDR}]`, which only become YAML once they are filled.
//!
//! Each expression is hidden behind plain text of the same length, so that spans hold, and is put back into
//! the strings afterwards.

use std::ops::Range;

use compact_str::CompactString;

use crate::yaml::{Parsed, parse_text};
use crate::{ProblemKind, Span, Value};

pub(super) fn parse(text: &str) -> Parsed {
    let as_written = parse_text(text);
    if !as_written.faults.iter().any(|fault| fault.kind == ProblemKind::Syntax) {
        return as_written;
    }
    // YAML would change an expression with a quote, an escape or a line break, so those stay visible.
    let ranges = super::uses(text).map(|found| found.range);
    let hidden: Vec<Range<usize>> =
        ranges.filter(|range| !text[range.clone()].contains(['"', '\'', '\\', '\n'])).collect();
    if hidden.is_empty() {
        return as_written;
    }
    let mut shielded = text.to_owned();
    for range in &hidden {
        shielded.replace_range(range.clone(), &stand_in(&text[range.clone()]));
    }
    let mut parsed = parse_text(&shielded);
    for document in &mut parsed.documents {
        document.root.walk_mut(&mut |node| match &mut node.value {
            Value::String(string) => restore(string, node.span, text, &hidden),
            Value::Map(entries) => {
                entries.iter_mut().for_each(|entry| restore(&mut entry.key, entry.key_span, text, &hidden))
            }
            _ => {}
        });
    }
    parsed
}

/// Keeps the letters, so that keys which differ only in a variable's name stay different.
fn stand_in(expression: &str) -> String {
    expression.replace(['{', '}', '[', ']', ',', ':', '#', ' '], "_")
}

fn restore(string: &mut CompactString, span: Span, text: &str, hidden: &[Range<usize>]) {
    let Some(within) = span.range() else { return };
    let first = hidden.partition_point(|range| range.start < within.start);
    let mut searched = 0;
    for range in hidden[first..].iter().take_while(|range| range.end <= within.end) {
        let Some(found) = string[searched..].find(&stand_in(&text[range.clone()])) else { return };
        let start = searched + found;
        searched = start + range.len();
        string.replace_range(start..searched, &text[range.clone()]);
    }
}
