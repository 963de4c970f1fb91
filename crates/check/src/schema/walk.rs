//! Compares an object with its schema.

use dunnage_manifest::variables::has_expression;
use dunnage_manifest::{Entry, KubernetesVersion, Node, Object, Span};

use super::built_in::Definition;
use super::shape::{Fields, Scalar, Schema, Shape};

pub struct Fault<'a> {
    pub object: &'a Object,
    pub span: Span,
    /// The field that it lies in; for a missing or unknown field, that field's own name.
    pub field: &'a str,
    /// The schema is a CRD's.
    pub is_custom: bool,
    pub kind: FaultKind<'a>,
}

pub enum FaultKind<'a> {
    UnknownField { parent: &'a str, known: Fields<'a> },
    TooNew { version: KubernetesVersion },
    MissingField { parent: &'a str },
    WrongType { found: &'a Node, expected: &'static str, scalar: Option<Scalar> },
    NoSuchChoice { found: &'a str, choices: Vec<&'a str> },
}

pub struct Walk<'a, 'b> {
    pub object: &'a Object,
    pub version: Option<KubernetesVersion>,
    pub is_custom: bool,
    pub faults: &'b mut Vec<Fault<'a>>,
}

impl<'a> Walk<'a, '_> {
    pub fn root(&mut self, schema: Schema<'a>) {
        let object = self.object;
        let Shape::Object(fields) = schema.shape() else { return };
        for entry in object.entries() {
            match (entry.key.as_str(), Definition::named("ObjectMeta")) {
                // The API server drops a status that comes with the object.
                ("apiVersion" | "kind" | "status", _) => {}
                ("metadata", Some(meta)) => self.node(&entry.value, Schema::Definition(meta), "metadata"),
                _ => self.entry(entry, fields, object.kind()),
            }
        }
        self.required(object, fields, object.kind(), Span::NONE);
    }

    fn node(&mut self, node: &'a Node, schema: Schema<'a>, field: &'a str) {
        if node.is_null() || node.is_unfilled() {
            return;
        }
        let wrong = |expected, scalar| FaultKind::WrongType { found: node, expected, scalar };
        match schema.shape() {
            Shape::Any => {}
            Shape::Scalar(scalar) if scalar.accepts(node) => self.choice(node, schema, field),
            Shape::Scalar(scalar) => self.report(node.span, field, wrong(scalar.description(), Some(scalar))),
            Shape::List(item) if node.is_list() => node.items().iter().for_each(|it| self.node(it, item, field)),
            Shape::List(_) => self.report(node.span, field, wrong("a list", None)),
            Shape::Map(value) if node.is_map() => {
                node.entries().iter().for_each(|entry| self.node(&entry.value, value, &entry.key));
            }
            Shape::Object(fields) if node.is_map() => {
                node.entries().iter().for_each(|entry| self.entry(entry, fields, field));
                self.required(node, fields, field, node.span);
            }
            Shape::Map(_) | Shape::Object(_) => self.report(node.span, field, wrong("a mapping", None)),
        }
    }

    fn entry(&mut self, entry: &'a Entry, fields: Fields<'a>, parent: &'a str) {
        match (fields.get(&entry.key), self.version) {
            (Some((_, Some(since))), Some(version)) if version < since => {
                self.report(entry.key_span, &entry.key, FaultKind::TooNew { version });
            }
            (Some((schema, _)), _) => self.node(&entry.value, schema, &entry.key),
            (None, _) if fields.tolerates(&entry.key) || has_expression(&entry.key) => {}
            (None, _) => self.report(entry.key_span, &entry.key, FaultKind::UnknownField { parent, known: fields }),
        }
    }

    fn required(&mut self, node: &'a Node, fields: Fields<'a>, parent: &'a str, span: Span) {
        for name in fields.missing_from(node) {
            // A misspelt field is reported once, as unknown.
            let unknown = node.entries().iter().map(|it| it.key.as_str()).filter(|key| fields.get(key).is_none());
            if dunnage_manifest::closest(name, unknown).is_none() {
                self.report(span, name, FaultKind::MissingField { parent });
            }
        }
    }

    fn choice(&mut self, node: &'a Node, schema: Schema<'a>, field: &'a str) {
        // To a built-in kind, an empty string is the same as none.
        let Some(found) = node.as_str().filter(|text| self.is_custom || !text.is_empty()) else {
            return;
        };
        let choices = schema.choices();
        if !choices.is_empty() && !choices.contains(&found) {
            self.report(node.span, field, FaultKind::NoSuchChoice { found, choices });
        }
    }

    fn report(&mut self, span: Span, field: &'a str, kind: FaultKind<'a>) {
        self.faults.push(Fault { object: self.object, span, field, is_custom: self.is_custom, kind });
    }
}
