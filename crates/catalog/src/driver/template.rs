//! The three things that make a description's `install` follow its settings.
//!
//! - `<name>` in a string stands for a value. A string that names an unset value is left out.
//! - A mapping with `when` is left out unless the condition holds. With `then` it stands for that value
//!   instead, or else for its `else`.
//! - A list item with `each` is repeated for every entry of a setting, as `<key>` and `<value>`.
//!
//! Values go into a tree, never into text that is parsed again, so they cannot change its structure.

use std::ops::Range;

use dunnage_manifest::{Entry, Node, Value};

use super::Values;
use super::condition::Condition;

const DIRECTIVES: [&str; 4] = ["when", "each", "then", "else"];

/// The keys below which the kubelet expands `$(NAME)`.
const EXPANDED_BY_KUBELET: [&str; 4] = ["command", "args", "env", "sidecars"];

pub(crate) fn resolve(template: &Node, values: &Values) -> Node {
    Resolver { mode: Mode::Values(values), escape: false }.one(template).unwrap_or_default()
}

/// The template with every part kept and no value filled in, so that all its keys can be checked.
pub(super) fn outline(template: &Node, branch: Branch) -> Node {
    Resolver { mode: Mode::Outline(branch), escape: false }.one(template).unwrap_or_default()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Branch {
    Then,
    Else,
}

/// The `<name>`s of a text, and where they are.
pub(super) fn placeholders(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices('<').filter_map(|(start, _)| {
        let rest = &text[start + 1..];
        let name = &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.')?];
        let is_name = name.starts_with(|c: char| c.is_ascii_lowercase()) && rest[name.len()..].starts_with('>');
        is_name.then(|| (start..start + name.len() + 2, name))
    })
}

#[derive(Clone, Copy)]
enum Mode<'a> {
    Values(&'a Values),
    Outline(Branch),
}

#[derive(Clone, Copy)]
struct Resolver<'a> {
    mode: Mode<'a>,
    escape: bool,
}

impl Resolver<'_> {
    fn one(self, node: &Node) -> Option<Node> {
        let value = match &node.value {
            Value::String(text) => return self.string(node, text),
            Value::List(items) => Value::List(items.iter().flat_map(|item| self.item(item)).collect()),
            Value::Map(_) if is_directive(node) => return self.directive(node),
            Value::Map(entries) => self.map(entries.iter()),
            _ => return Some(node.clone()),
        };
        Some(Node::new(value, node.span))
    }

    fn map<'n>(self, entries: impl Iterator<Item = &'n Entry>) -> Value {
        let entry = |entry: &Entry| {
            let escape = self.escape || EXPANDED_BY_KUBELET.contains(&entry.key.as_str());
            let value = Self { escape, ..self }.one(&entry.value)?;
            Some(Entry { key: entry.key.clone(), key_span: entry.key_span, value })
        };
        Value::Map(entries.filter_map(entry).collect())
    }

    /// A list item may stand for several: by `each`, or by standing for a list.
    fn item(self, item: &Node) -> Vec<Node> {
        let resolved: Vec<Node> = match (self.mode, item["each"].as_str()) {
            (Mode::Values(values), Some(name)) => {
                let round = |values: Values| Resolver { mode: Mode::Values(&values), escape: self.escape }.one(item);
                values.each(name).filter_map(round).collect()
            }
            _ => self.one(item).into_iter().collect(),
        };
        let spliced = |node: Node| match node.value {
            Value::List(items) if !item.is_list() => items,
            _ => vec![node],
        };
        resolved.into_iter().flat_map(spliced).collect()
    }

    fn directive(self, node: &Node) -> Option<Node> {
        let holds = match (self.mode, node["when"].as_str()) {
            (Mode::Values(values), Some(when)) => when.parse::<Condition>().is_ok_and(|when| when.holds(values)),
            (Mode::Values(_), None) => true,
            (Mode::Outline(branch), _) => branch == Branch::Then || node.get("else").is_none(),
        };
        match (holds, node.get("then")) {
            (false, _) => self.one(node.get("else")?),
            (true, Some(then)) => self.one(then),
            (true, None) => {
                let own = node.entries().iter().filter(|entry| !DIRECTIVES.contains(&entry.key.as_str()));
                Some(Node::new(self.map(own), node.span))
            }
        }
    }

    fn string(self, node: &Node, text: &str) -> Option<Node> {
        let Mode::Values(values) = self.mode else { return Some(node.clone()) };
        let mut filled = String::new();
        let mut done = 0;
        for (range, name) in placeholders(text) {
            let value = values.text(name)?;
            if range.len() == text.len() && values.get(name).as_str().is_none() && !self.escape {
                return Some(values.get(name).clone());
            }
            filled.push_str(&text[done..range.start]);
            filled.push_str(&if self.escape { value.replace("$(", "$$(") } else { value });
            done = range.end;
        }
        filled.push_str(&text[done..]);
        Some(Node::new(Value::String(filled.into()), node.span))
    }
}

pub(super) fn is_directive(node: &Node) -> bool {
    node["when"].as_str().is_some() || node["each"].as_str().is_some()
}
