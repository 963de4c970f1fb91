//! Collects a mapping's entries. As in kubectl, the last value of a repeated key wins.

use std::collections::HashMap;

use compact_str::CompactString;

use crate::{Entry, Problem, Span};

/// A key written twice in one mapping.
#[derive(Clone, Debug)]
pub struct DuplicateKey {
    pub key: CompactString,
    pub first: Span,
    pub second: Span,
}

impl DuplicateKey {
    pub fn to_problem(&self) -> Problem {
        Problem::invalid(format!("`{}` is written twice", self.key)).with_help("keep one, or merge the two")
    }
}

/// Up to this many keys, a scan is quicker than a hash table.
const SCANNED_KEYS: usize = 24;

#[derive(Default)]
pub(crate) struct Mapping {
    entries: Vec<Entry>,
    positions: Option<HashMap<CompactString, usize>>,
}

impl Mapping {
    /// Adds an entry, and tells of the one that it replaces.
    pub fn insert(&mut self, entry: Entry) -> Option<DuplicateKey> {
        let Some(position) = self.position(&entry.key) else {
            if let Some(positions) = &mut self.positions {
                positions.insert(entry.key.clone(), self.entries.len());
            }
            self.entries.push(entry);
            return None;
        };
        let second = entry.key_span;
        let replaced = std::mem::replace(&mut self.entries[position], entry);
        Some(DuplicateKey { key: replaced.key, first: replaced.key_span, second })
    }

    fn position(&mut self, key: &str) -> Option<usize> {
        if self.entries.len() < SCANNED_KEYS {
            return self.entries.iter().position(|entry| entry.key == key);
        }
        let index = || self.entries.iter().enumerate().map(|(at, entry)| (entry.key.clone(), at)).collect();
        self.positions.get_or_insert_with(index).get(key).copied()
    }

    pub fn into_entries(self) -> Vec<Entry> {
        self.entries
    }
}
