//! Where a rule puts what it finds.

use std::collections::HashMap;

use dunnage_manifest::{Entry, Node, Object, Span};
use dunnage_stack::spec::Allow;

use crate::{Finding, Report, Severity, excerpt};

/// Holds the names of the rules that are allowed for its object, separated by commas.
pub const ALLOW_ANNOTATION: &str = "dunnage.dev/allow";

/// The refusals of a plan that rest on a judgement which can be wrong, and so can be allowed like a rule.
pub const ALLOWABLE_REFUSALS: [&str; 3] = ["data-moves", "still-reconciled", "adoption-loses"];

/// More of one rule in one object would only bury the rest.
const MOST_REPEATS: usize = 50;

/// What a finding can point at. What is missing has no place, and the finding lies at the object's name.
pub(crate) trait Place {
    fn span(self) -> Span;
}

impl Place for Span {
    fn span(self) -> Span {
        self
    }
}

impl Place for &Node {
    fn span(self) -> Span {
        self.span
    }
}

impl Place for &Entry {
    fn span(self) -> Span {
        self.key_span
    }
}

/// The place of one of a mapping's keys, or else of the mapping.
pub(crate) fn key(node: &Node, name: &str) -> Span {
    node.entry(name).map_or(node.span, |entry| entry.key_span)
}

pub(crate) struct Sink<'a> {
    pub rule: &'static str,
    pub report: Report,
    allow: &'a [Allow],
    /// False for objects that came out of a Secret.
    may_quote: bool,
    repeats: HashMap<(&'static str, *const Object, Severity), usize>,
}

impl<'a> Sink<'a> {
    pub fn new(allow: &'a [Allow], may_quote: bool) -> Self {
        Self { rule: "", report: Report::default(), allow, may_quote, repeats: HashMap::new() }
    }

    pub fn error(&mut self, object: &Object, at: impl Place, message: &str, help: &str) {
        self.add(Severity::Error, object, at, message, help);
    }

    pub fn warning(&mut self, object: &Object, at: impl Place, message: &str, help: &str) {
        self.add(Severity::Warning, object, at, message, help);
    }

    pub fn note(&mut self, object: &Object, at: impl Place, message: &str, help: &str) {
        self.add(Severity::Note, object, at, message, help);
    }

    pub fn add(&mut self, severity: Severity, object: &Object, at: impl Place, message: &str, help: &str) {
        if self.is_allowed(object) {
            self.report.allowed += 1;
            return;
        }
        let repeats = self.repeats.entry((self.rule, object, severity)).or_default();
        *repeats += 1;
        if *repeats > MOST_REPEATS {
            return;
        }
        let location = object.locate(at.span());
        let quoted = location.as_ref().filter(|_| self.may_quote);
        self.report.findings.push(Finding {
            excerpt: quoted.and_then(|location| excerpt::of(object, location)),
            ..Finding::new(self.rule, severity, message, help).about(object.id()).at(location.as_ref())
        });
    }

    fn is_allowed(&self, object: &Object) -> bool {
        let annotated = object.annotation(ALLOW_ANNOTATION).unwrap_or_default();
        let covers = |allow: &Allow| allow.object.as_ref().is_none_or(|it| it.matches(&object.id()));
        annotated.split(',').any(|rule| rule.trim() == self.rule)
            || self.allow.iter().any(|allow| allow.rule == self.rule && covers(allow))
    }
}
