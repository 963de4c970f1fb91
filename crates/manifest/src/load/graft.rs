//! Gives a built object the spans of the file that it was built from.

use std::collections::HashMap;

use crate::{Location, Node, Object, Span};

/// The objects of a kustomization's files, as they were before it was built.
pub(super) struct Originals<'a> {
    by_name: HashMap<(&'a str, &'a str), Vec<&'a Object>>,
}

impl<'a> Originals<'a> {
    pub fn new(objects: &'a [Object]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for object in objects {
            by_name.entry((object.kind(), object.name())).or_default().push(object);
        }
        Self { by_name }
    }

    pub fn graft(&self, built: &mut Object, kustomization: &Location) {
        built.map_spans(|_| Span::NONE);
        built.origin = Some(kustomization.clone());
        if let Some(original) = self.original_of(built) {
            copy_spans(built, original);
            built.origin.clone_from(&original.origin);
        }
    }

    /// A kustomization can add a prefix and a suffix to a name, so the longest name inside it is the original's.
    fn original_of(&self, built: &Object) -> Option<&'a Object> {
        let renamed = || {
            let inside =
                self.by_name.iter().filter(|((kind, name), _)| *kind == built.kind() && built.name().contains(name));
            inside.max_by_key(|((_, name), _)| (name.len(), *name)).map(|(_, objects)| objects)
        };
        let by_name: &HashMap<(&str, &str), Vec<&'a Object>> = &self.by_name;
        let candidates = by_name.get(&(built.kind(), built.name())).or_else(renamed)?;
        candidates.iter().find(|object| object.namespace() == built.namespace()).or(candidates.first()).copied()
    }
}

/// What a patch added has no twin, and takes the span of the nearest node above it that has one.
fn copy_spans(built: &mut Node, original: &Node) {
    built.span = original.span;
    for entry in built.entries_mut() {
        let twin = original.entry(&entry.key);
        entry.key_span = twin.map_or(original.span, |twin| twin.key_span);
        match twin {
            Some(twin) => copy_spans(&mut entry.value, &twin.value),
            None => entry.value.map_spans(|_| original.span),
        }
    }
    for (index, item) in built.items_mut().iter_mut().enumerate() {
        let twin = match item["name"].as_str() {
            _ if original[index] == *item => original.items().get(index),
            Some(name) => original.named(name),
            None => original.items().iter().find(|twin| *twin == item).or(original.items().get(index)),
        };
        match twin {
            Some(twin) => copy_spans(item, twin),
            None => item.map_spans(|_| original.span),
        }
    }
}
