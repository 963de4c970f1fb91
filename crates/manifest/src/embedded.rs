//! Manifests carried inside a ConfigMap or Secret, as a ClusterResourceSet delivers them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::yaml::parse_text;
use crate::{Loaded, Location, Node, Object, ProblemKind, Source};

/// The objects in a ConfigMap's or Secret's values. Those in a literal block keep their own lines in the
/// carrier's file; those in quoted or base64 text all lie at the value.
pub fn embedded_objects(carrier: &Object) -> Loaded {
    let is_secret = carrier.is("", "Secret");
    let mut loaded = Loaded::default();
    if !is_secret && !carrier.is("", "ConfigMap") {
        return loaded;
    }
    for entry in carrier["data"].entries() {
        if is_secret {
            let decoded = BASE64_STANDARD.decode(entry.value.text()).unwrap_or_default();
            read_value(&mut loaded, carrier, &entry.value, &String::from_utf8_lossy(&decoded));
        } else {
            read_value(&mut loaded, carrier, &entry.value, entry.value.text());
        }
    }
    for entry in carrier["stringData"].entries() {
        read_value(&mut loaded, carrier, &entry.value, entry.value.text());
    }
    loaded.problems.retain(|problem| problem.kind != ProblemKind::Foreign);
    loaded
}

fn read_value(loaded: &mut Loaded, carrier: &Object, value: &Node, text: &str) {
    if !(text.contains("apiVersion") && text.contains("kind") && text.contains("metadata")) {
        return;
    }
    let inner = Source::new(carrier.id().to_string(), text);
    let mut parsed = parse_text(text);
    let Some(outer) = carrier.locate(value.span) else {
        return loaded.add(parsed, &inner);
    };
    match block_start(&outer, &inner) {
        Some(first_line) => parsed.map_spans(|span| span.map(|offset| in_block(offset, &inner, &outer, first_line))),
        None => parsed.map_spans(|_| outer.span),
    }
    loaded.add(parsed, &outer.source);
}

/// The file's line that holds the first line of `inner`, if `outer` is a literal block with as many lines.
fn block_start(outer: &Location, inner: &Source) -> Option<usize> {
    let written = outer.source.text()[outer.range()].trim();
    let lines = inner.text().trim().lines().count();
    let leading_blank_lines = inner.text().lines().take_while(|line| line.trim().is_empty()).count();
    (lines > 1 && written.lines().count() == lines).then(|| outer.position().line.saturating_sub(leading_blank_lines))
}

/// A block's lines lose only their indentation, so a place is as far past it in the file as in the value.
fn in_block(offset: usize, inner: &Source, outer: &Location, first_line: usize) -> usize {
    let indentation = |source: &Source, line: &std::ops::Range<usize>| {
        source.text()[line.clone()].bytes().take_while(|&byte| byte == b' ').count()
    };
    let line = inner.position(offset).line;
    let (inside, outside) = (inner.line_range(line), outer.source.line_range(first_line + line - 1));
    let past_indentation = offset.saturating_sub(inside.start + indentation(inner, &inside));
    (outside.start + indentation(&outer.source, &outside) + past_indentation).min(outside.end)
}
