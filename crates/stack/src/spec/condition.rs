//! `when`: the clusters that something applies to.

use std::borrow::Cow;
use std::collections::BTreeMap;

use dunnage_manifest::{KubernetesVersion, Node, Platform};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};

/// Holds when every field given does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct When {
    /// The platform is this one, or one of these. An unknown platform counts as `plain`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub platform: Option<OneOrMany<Platform>>,
    /// The platform is none of these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_platform: Option<OneOrMany<Platform>>,
    /// The Kubernetes version is in this range, such as `>=1.31, <1.34`. An unknown version counts as the newest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kubernetes: Option<VersionRange>,
    /// Each of these variables has this value. One with no value counts as empty.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, String>,
}

impl When {
    pub fn holds(
        &self,
        platform: Platform,
        version: Option<KubernetesVersion>,
        values: &BTreeMap<String, String>,
    ) -> bool {
        let version = version.unwrap_or(KubernetesVersion::v1(u16::MAX));
        self.platform.as_ref().is_none_or(|listed| listed.0.contains(&platform))
            && self.not_platform.as_ref().is_none_or(|listed| !listed.0.contains(&platform))
            && self.kubernetes.as_ref().is_none_or(|range| range.contains(version))
            && self.variables.iter().all(|(name, wanted)| values.get(name).map_or("", String::as_str) == wanted)
    }
}

/// A list that may be written as its only item.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OneOrMany<T>(pub Vec<T>);

impl<'de, T: DeserializeOwned> Deserialize<'de> for OneOrMany<T> {
    // An untagged enum would hide which item is wrong, and the suggestion for it.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let node = Node::deserialize(deserializer)?;
        let items = if node.is_list() { node.decode() } else { node.decode().map(|item| vec![item]) };
        items.map(Self).map_err(|error| match error.help {
            Some(help) => D::Error::custom(format!("{}; {help}", error.message)),
            None => D::Error::custom(error.message),
        })
    }
}

impl<T: JsonSchema> JsonSchema for OneOrMany<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("OneOrMany{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Vec<T>>()] })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct VersionRange(semver::VersionReq);

impl VersionRange {
    pub fn contains(&self, version: KubernetesVersion) -> bool {
        self.0.matches(&semver::Version::new(version.major.into(), version.minor.into(), 0))
    }
}

impl TryFrom<String> for VersionRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let bare = text.replace('v', "");
        // To semver, a bare `1.31` would mean 1.31 or later.
        let exact = if bare.starts_with(|first: char| first.is_ascii_digit()) { format!("={bare}") } else { bare };
        match semver::VersionReq::parse(&exact) {
            Ok(range) if range.comparators.iter().all(|bound| bound.patch.unwrap_or(0) == 0) => Ok(Self(range)),
            _ => Err(format!("`{text}` is not a range of minor versions, such as `>=1.31, <1.34`")),
        }
    }
}

impl From<VersionRange> for String {
    fn from(range: VersionRange) -> Self {
        range.0.to_string()
    }
}
