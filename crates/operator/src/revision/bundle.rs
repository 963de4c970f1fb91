//! The files and values that a Stack needs, in a form that can be stored.

use std::collections::BTreeMap;

use dunnage_manifest::{Dialect, Source, Variables};
use dunnage_stack::{Files, Inputs};
use serde::{Deserialize, Serialize};

/// It has no `Debug`, since any of it may be secret.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bundle {
    /// By the reference that the Stack gives, then by path.
    pub files: BTreeMap<String, BTreeMap<String, File>>,
    pub variables: BTreeMap<String, String>,
    #[serde(with = "dialect")]
    pub dialect: Option<Dialect>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// What messages call it, and what `omit` matches.
    pub name: String,
    pub text: String,
}

impl Bundle {
    pub fn add(&mut self, reference: &str, files: &Files) {
        let files = files
            .iter()
            .map(|(path, source)| (path.clone(), File { name: source.name().into(), text: source.text().into() }));
        self.files.insert(reference.into(), files.collect());
    }

    pub fn variables(&self) -> Variables {
        Variables { dialect: self.dialect, ..Variables::new(self.variables.clone()) }
    }

    /// Inputs with no folder, which can read nothing of this machine's.
    pub fn inputs(&self) -> Inputs {
        let sources = |files: &BTreeMap<String, File>| -> Files {
            files.iter().map(|(path, it)| (path.clone(), Source::new(&it.name, &it.text))).collect()
        };
        let fetched = self.files.iter().map(|(reference, files)| (reference.clone(), sources(files)));
        Inputs { fetched: fetched.collect(), ..Inputs::default() }
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.files.values().flat_map(BTreeMap::values).any(|file| file.text.contains(text))
    }
}

mod dialect {
    use serde::de::Error;
    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(dialect: &Option<Dialect>, to: S) -> Result<S::Ok, S::Error> {
        dialect.map(|dialect| format!("{dialect:?}").to_lowercase()).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Dialect>, D::Error> {
        let name = Option::<String>::deserialize(from)?;
        name.map(|name| name.parse().map_err(D::Error::custom)).transpose()
    }
}
