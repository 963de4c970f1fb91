//! Which clusters get a stack, and in what order.

use std::borrow::Cow;
use std::fmt;
use std::num::NonZeroU32;
use std::time::Duration;

use dunnage_manifest::Selector;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Clusters {
    /// The labels of the clusters, in the Stack's namespace. An empty selector takes them all.
    pub selector: Selector,
    /// Takes only Cluster API Clusters, HyperShift HostedClusters or kubeconfig Secrets. Defaults to all three.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<ClusterKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum ClusterKind {
    Cluster,
    HostedCluster,
    Secret,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rollout {
    /// Groups of clusters, in order. The clusters that none takes form a last wave. Defaults to one cluster, then the rest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waves: Vec<Wave>,
    /// How long each wave runs a change before it is proved again and the next wave opens, such as `30m`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub soak: Option<Period>,
    /// How many clusters of a wave may be unreachable, or have no nodes, without holding it up. Defaults to 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_unreachable: Option<u32>,
    /// Whether a wave that fails stays as it is (`Halt`, the default) or returns to what it ran before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_failure: Option<OnFailure>,
    /// How long a cluster has to become ready, and each step of its proof to pass. Defaults to `5m`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Period>,
    /// Starts the change on no further cluster. Drift is still repaired.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paused: Option<bool>,
}

/// Takes the clusters that earlier waves left. With both `count` and `percent`, the smaller holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Wave {
    /// Takes only the clusters with these labels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<Selector>,
    /// Takes at most this many clusters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<NonZeroU32>,
    /// Takes at most this share of the fleet, or of the clusters that `selector` matches, rounded up.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "percent")]
    #[schemars(range(min = 1, max = 100))]
    pub percent: Option<u8>,
    /// This wave's soak time, in place of the rollout's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub soak: Option<Period>,
}

fn percent<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
    match Option::deserialize(deserializer)? {
        Some(0 | 101..) => Err(D::Error::custom("expected a percentage from 1 to 100")),
        percent => Ok(percent),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum OnFailure {
    Halt,
    Rollback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum DeletionPolicy {
    Keep,
    Uninstall,
}

/// A length of time of at most a year, written as `90s`, `30m` or `1h 30m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Period(pub Duration);

impl Period {
    const LONGEST: Duration = Duration::from_hours(366 * 24);
}

impl TryFrom<String> for Period {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match humantime::parse_duration(&text) {
            Ok(duration) if duration <= Self::LONGEST => Ok(Self(duration)),
            _ => Err(format!("`{text}` is not a time of up to a year, such as `90s` or `30m`")),
        }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

impl From<Period> for String {
    fn from(period: Period) -> Self {
        period.to_string()
    }
}

impl JsonSchema for Period {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Period".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}
