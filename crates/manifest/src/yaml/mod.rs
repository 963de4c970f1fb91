//! YAML text to trees and back, agreeing with kubectl wherever YAML parsers differ.

mod emit;
mod mapping;
pub(crate) mod scalar;
mod tree;

use std::ops::Range;
use std::sync::Arc;

pub use emit::{EmitError, to_yaml, to_yaml_stream};
pub use mapping::DuplicateKey;
pub(crate) use mapping::Mapping;
use serde::de::IgnoredAny;

use crate::{Location, Node, Problem, ProblemKind, Source, Span};

/// One document of a file.
#[derive(Clone, Debug)]
pub struct Document {
    pub root: Node,
    pub duplicate_keys: Vec<DuplicateKey>,
}

impl Document {
    pub(crate) fn map_spans(&mut self, place: impl Fn(Span) -> Span) {
        self.root.map_spans(&place);
        for duplicate in &mut self.duplicate_keys {
            (duplicate.first, duplicate.second) = (place(duplicate.first), place(duplicate.second));
        }
    }
}

/// A [`Problem`] in text whose source the caller knows.
#[derive(Debug)]
pub(crate) struct Fault {
    pub kind: ProblemKind,
    pub message: String,
    pub help: Option<String>,
    pub span: Span,
}

impl Fault {
    pub fn new(kind: ProblemKind, message: impl Into<String>, span: Span) -> Self {
        Self { kind, message: message.into(), help: None, span }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn into_problem(self, source: &Arc<Source>) -> Problem {
        Problem { help: self.help, ..Problem::new(self.kind, self.message).at(Location::new(source, self.span)) }
    }
}

/// The documents of a text that are not empty, and a fault for each one that is broken.
#[derive(Debug, Default)]
pub(crate) struct Parsed {
    pub documents: Vec<Document>,
    pub faults: Vec<Fault>,
}

impl Parsed {
    pub fn map_spans(&mut self, place: impl Fn(Span) -> Span) {
        self.documents.iter_mut().for_each(|document| document.map_spans(&place));
        self.faults.iter_mut().for_each(|fault| fault.span = place(fault.span));
    }
}

/// Parses any YAML or JSON. A broken document gives a problem, and does not hide the others.
pub fn parse(source: &Arc<Source>) -> (Vec<Document>, Vec<Problem>) {
    let parsed = parse_text(source.text());
    (parsed.documents, parsed.faults.into_iter().map(|fault| fault.into_problem(source)).collect())
}

pub(crate) fn parse_text(text: &str) -> Parsed {
    let mut parsed = Parsed::default();
    let mut alias_budget = crate::limits::ALIAS_BYTES;
    for part in json_values(text).unwrap_or_else(|| std::iter::once(0..text.len()).collect()) {
        tree::parse_into(&mut parsed, &text[part.clone()], part.start, &mut alias_budget);
    }
    parsed
}

/// kubectl reads JSON objects that follow one another, as `jq` prints them. That is not YAML.
fn json_values(text: &str) -> Option<Vec<Range<usize>>> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut values = Vec::new();
    let mut start = 0;
    while let Some(value) = stream.next() {
        value.ok()?;
        let end = stream.byte_offset();
        values.push(end - text[start..end].trim_start().len()..end);
        start = end;
    }
    Some(values)
}
