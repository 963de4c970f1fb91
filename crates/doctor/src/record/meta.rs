//! The parts that objects of every kind share.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    pub name: String,
    /// Empty for an object of the whole cluster.
    pub namespace: String,
    pub uid: String,
    pub creation_timestamp: Option<Timestamp>,
    pub deletion_timestamp: Option<Timestamp>,
    pub finalizers: Vec<String>,
    pub annotations: Annotations,
}

impl Meta {
    pub fn is_deleted(&self) -> bool {
        self.deletion_timestamp.is_some()
    }
}

/// Only these are read: others can hold anything, such as a whole manifest with its passwords.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Annotations {
    #[serde(rename = "volume.kubernetes.io/storage-provisioner")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provisioner: Option<String>,
    #[serde(rename = "volume.kubernetes.io/selected-node")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected_node: Option<String>,
    #[serde(rename = "volume.beta.kubernetes.io/storage-class")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beta_class: Option<String>,
    #[serde(rename = "pv.kubernetes.io/provisioned-by")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provisioned_by: Option<String>,
    /// Set when Kubernetes chose the volume for a claim; a provisioner binds its own.
    #[serde(rename = "pv.kubernetes.io/bound-by-controller")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound_by_controller: Option<String>,
    #[serde(rename = "pv.kubernetes.io/migrated-to")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub migrated_to: Option<String>,
    #[serde(rename = "storageclass.kubernetes.io/is-default-class")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_class: Option<String>,
    #[serde(rename = "storageclass.beta.kubernetes.io/is-default-class")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beta_default_class: Option<String>,
    #[serde(rename = "snapshot.storage.kubernetes.io/is-default-class")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_snapshot_class: Option<String>,
}

impl Annotations {
    pub fn is_default(&self) -> bool {
        [&self.default_class, &self.beta_default_class, &self.default_snapshot_class]
            .iter()
            .any(|mark| mark.as_deref() == Some("true"))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    #[serde(rename = "type")]
    pub kind: String,
    pub status: String,
    pub last_transition_time: Option<Timestamp>,
    pub message: Message,
}

impl Condition {
    pub fn find<'a>(conditions: &'a [Self], kind: &str) -> Option<&'a Self> {
        conditions.iter().find(|condition| condition.kind == kind)
    }

    pub fn holds(&self) -> bool {
        self.status == "True"
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reference {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub uid: String,
}

/// An object of which only the existence matters.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Named {
    pub metadata: Meta,
}

/// What a driver last failed at, as a status holds it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StatusError {
    pub message: Message,
}

/// Another program's words, on one line. Passwords are masked as it is read, so none can be saved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Message(String);

impl From<String> for Message {
    fn from(text: String) -> Self {
        let masked = dunnage_manifest::redact::text(&text);
        let words = masked.split(|c: char| c.is_whitespace() || c.is_control());
        Self(words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
    }
}

impl Message {
    pub fn has_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0.contains(phrase))
    }
}

impl std::ops::Deref for Message {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for Message {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Event {
    pub involved_object: Reference,
    pub reason: String,
    pub message: Message,
    pub last_timestamp: Option<Timestamp>,
    pub event_time: Option<Timestamp>,
    pub series: Option<Series>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Series {
    pub last_observed_time: Option<Timestamp>,
}

impl Event {
    /// The two event APIs keep this in different fields.
    pub fn last_seen(&self) -> Option<Timestamp> {
        let in_series = self.series.as_ref().and_then(|series| series.last_observed_time);
        in_series.max(self.last_timestamp).max(self.event_time)
    }
}
