//! The Stack's JSON Schema, and the reference page made from it.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Write;

use anyhow::Result;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::{Generated, Generator};
use crate::job::Context;

pub const GENERATORS: &[Generator] = &[Generator { name: "stack", generate }];

const ROOT: &str = "StackSpec";
const PREFACE: &str = "# Stack reference

<!-- Written by `cargo xtask codegen` from the types in crates/stack/src/spec. -->

Every key under a Stack's `spec`. Any other key is an error. [The Stack](stack.md) shows them in use.
";

/// The part of JSON Schema that the Stack's uses.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Schema {
    description: String,
    #[serde(rename = "type")]
    types: Value,
    #[serde(rename = "$ref")]
    reference: Option<String>,
    #[serde(rename = "enum")]
    choices: Vec<Value>,
    #[serde(rename = "const")]
    constant: Option<Value>,
    #[serde(alias = "allOf", alias = "oneOf")]
    any_of: Vec<Schema>,
    items: Option<Box<Schema>>,
    properties: BTreeMap<String, Schema>,
    required: Vec<String>,
    definitions: BTreeMap<String, Schema>,
}

fn generate(context: &Context) -> Result<Vec<Generated>> {
    let json = context.dunnage("schema").ok().stdout;
    let schema: Schema = serde_json::from_str(&json)?;
    let page = Page { definitions: &schema.definitions, waiting: [ROOT].into(), seen: vec![ROOT] }.write()?;
    Ok(vec![
        Generated { path: "docs/stack.schema.json".into(), content: json.into() },
        Generated { path: "docs/stack-reference.md".into(), content: page.into() },
    ])
}

/// One table for each mapping, in the order that a reader meets them.
struct Page<'a> {
    definitions: &'a BTreeMap<String, Schema>,
    waiting: VecDeque<&'a str>,
    seen: Vec<&'a str>,
}

impl<'a> Page<'a> {
    fn write(mut self) -> Result<String> {
        let mut page = PREFACE.to_owned();
        while let Some(name) = self.waiting.pop_front() {
            let mapping = &self.definitions[name];
            writeln!(page, "\n## {}\n", if name == ROOT { "spec" } else { name })?;
            if !mapping.description.is_empty() {
                writeln!(page, "{}\n", mapping.description)?;
            }
            writeln!(page, "| Key | Type | Meaning |\n|---|---|---|")?;
            for (key, field) in &mapping.properties {
                let required = if mapping.required.contains(key) { ", required" } else { "" };
                let meaning = field.description.replace('\n', " ").replace('|', "\\|");
                writeln!(page, "| `{key}` | {}{required} | {meaning} |", self.type_of(field))?;
            }
        }
        Ok(page)
    }

    fn type_of(&mut self, schema: &'a Schema) -> String {
        if let Some(reference) = &schema.reference {
            return self.named(reference.trim_start_matches("#/definitions/"));
        }
        let choices = schema.choices.iter().chain(&schema.constant).filter_map(Value::as_str);
        let mut alternatives: Vec<String> = choices.map(|choice| format!("`{choice}`")).collect();
        alternatives.extend(schema.any_of.iter().filter(|one| one.types != "null").map(|one| self.type_of(one)));
        match (&schema.items, schema.types.get(0).unwrap_or(&schema.types).as_str()) {
            _ if !alternatives.is_empty() => alternatives.into_iter().join(" or "),
            (Some(items), _) => format!("list of {}", self.type_of(items)),
            (_, Some("object")) => "mapping".to_owned(),
            (_, name) => name.unwrap_or("any").to_owned(),
        }
    }

    fn named(&mut self, name: &'a str) -> String {
        let definition = &self.definitions[name];
        if definition.properties.is_empty() {
            return self.type_of(definition);
        }
        if !self.seen.contains(&name) {
            self.seen.push(name);
            self.waiting.push_back(name);
        }
        format!("[{name}](#{})", name.to_lowercase())
    }
}
