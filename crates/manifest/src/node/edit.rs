//! Changing a tree in place, so that what is not touched keeps its spans.

use super::{Entry, Node, Value};
use crate::Span;

impl Node {
    pub fn items_mut(&mut self) -> &mut [Node] {
        if let Value::List(items) = &mut self.value { items } else { &mut [] }
    }

    pub fn entries_mut(&mut self) -> &mut [Entry] {
        if let Value::Map(entries) = &mut self.value { entries } else { &mut [] }
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.entries_mut().iter_mut().find(|entry| entry.key == key).map(|entry| &mut entry.value)
    }

    pub fn at_mut(&mut self, path: &[&str]) -> Option<&mut Node> {
        path.iter().try_fold(self, |node, key| node.get_mut(key))
    }

    /// The node below a chain of keys. Whatever is missing or not a mapping on the way becomes a mapping.
    pub fn make(&mut self, path: &[&str]) -> &mut Node {
        path.iter().fold(self, |node, key| node.make_entry(key))
    }

    fn make_entry(&mut self, key: &str) -> &mut Node {
        let index = self.entries().iter().position(|entry| entry.key == key).unwrap_or_else(|| {
            let entry = Entry { key: key.into(), key_span: Span::NONE, value: Node::default() };
            match &mut self.value {
                Value::Map(entries) => entries.push(entry),
                other => *other = Value::Map(vec![entry]),
            }
            self.entries().len() - 1
        });
        &mut self.entries_mut()[index].value
    }

    /// Sets the value below a chain of keys, making them as [`Node::make`] does.
    pub fn set(&mut self, path: &[&str], value: impl Into<Node>) {
        self.make(path).replace(value);
    }

    /// Replaces the value. Findings about the new one still point at the place of the old one.
    pub fn replace(&mut self, value: impl Into<Node>) {
        let value = value.into();
        *self = Node { span: value.span.or(self.span), ..value };
    }

    /// Appends to a list. Anything else becomes a list first.
    pub fn push(&mut self, item: impl Into<Node>) {
        match &mut self.value {
            Value::List(items) => items.push(item.into()),
            other => *other = Value::List(vec![item.into()]),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        let Value::Map(entries) = &mut self.value else { return None };
        let index = entries.iter().position(|entry| entry.key == key)?;
        Some(entries.remove(index).value)
    }

    pub fn retain_items(&mut self, keep: impl FnMut(&Node) -> bool) {
        if let Value::List(items) = &mut self.value {
            items.retain(keep);
        }
    }

    /// Calls `visit` on this node and all below it, children first.
    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Node)) {
        self.items_mut().iter_mut().for_each(|item| item.walk_mut(visit));
        self.entries_mut().iter_mut().for_each(|entry| entry.value.walk_mut(visit));
        visit(self);
    }

    /// Replaces every span, as when a tree moves from one source into another.
    pub fn map_spans(&mut self, place: impl Fn(Span) -> Span) {
        self.walk_mut(&mut |node| {
            node.span = place(node.span);
            node.entries_mut().iter_mut().for_each(|entry| entry.key_span = place(entry.key_span));
        });
    }
}
