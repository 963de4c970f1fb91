//! A Kubernetes object with its origin.

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize, Serializer};

use crate::{DuplicateKey, Location, Node, Span, Value};

/// An object of any kind. It dereferences to its root [`Node`].
#[derive(Clone, Debug)]
pub struct Object {
    root: Node,
    /// Where it was written or, for a generated object, what asked for it. None if read from a cluster.
    pub origin: Option<Location>,
    pub duplicate_keys: Vec<DuplicateKey>,
}

impl Object {
    pub fn new(root: Node, origin: Option<Location>) -> Self {
        Self { root, origin, duplicate_keys: Vec::new() }
    }

    /// An object without spans, with `apiVersion`, `kind` and `metadata` first as people write them.
    pub fn from_json(json: serde_json::Value) -> Self {
        let mut root = Node::from(json);
        if let Value::Map(entries) = &mut root.value {
            let leading = ["apiVersion", "kind", "metadata"];
            entries.sort_by_key(|entry| leading.iter().position(|key| entry.key == key).unwrap_or(leading.len()));
        }
        Self::new(root, None)
    }

    /// The object of a typed value, such as a `DaemonSet`.
    pub fn encode(value: &impl Serialize) -> Result<Self, serde_json::Error> {
        serde_json::to_value(value).map(Self::from_json)
    }

    pub fn api_version(&self) -> &str {
        self["apiVersion"].text()
    }

    /// Empty for the core group.
    pub fn group(&self) -> &str {
        self.api_version().split_once('/').map_or("", |(group, _)| group)
    }

    pub fn version(&self) -> &str {
        self.api_version().rsplit('/').next().unwrap_or_default()
    }

    pub fn kind(&self) -> &str {
        self["kind"].text()
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind() == kind && self.group() == group
    }

    pub fn is_crd(&self) -> bool {
        self.is("apiextensions.k8s.io", "CustomResourceDefinition")
    }

    pub fn name(&self) -> &str {
        self["metadata"]["name"].text()
    }

    pub fn namespace(&self) -> Option<&str> {
        self["metadata"]["namespace"].as_str().filter(|namespace| !namespace.is_empty())
    }

    pub fn id(&self) -> ObjectId {
        ObjectId::new(self.group(), self.kind(), self.namespace(), self.name())
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self["metadata"]["labels"][key].as_str()
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self["metadata"]["annotations"][key].as_str()
    }

    pub fn set_namespace(&mut self, namespace: &str) {
        self.set(&["metadata", "namespace"], namespace);
    }

    pub fn set_label(&mut self, key: &str, value: &str) {
        self.set(&["metadata", "labels", key], value);
    }

    pub fn set_annotation(&mut self, key: &str, value: &str) {
        self.set(&["metadata", "annotations", key], value);
    }

    /// For a kind that runs pods, the node that holds the pods' `metadata` and `spec`.
    pub fn pod_template(&self) -> Option<&Node> {
        Some(self.at(self.pod_template_path()?)).filter(|template| template.is_map())
    }

    pub fn pod_template_mut(&mut self) -> Option<&mut Node> {
        let path = self.pod_template_path()?;
        self.at_mut(path).filter(|template| template.is_map())
    }

    fn pod_template_path(&self) -> Option<&'static [&'static str]> {
        match (self.group(), self.kind()) {
            ("", "Pod") => Some(&[]),
            ("apps" | "extensions", "Deployment" | "DaemonSet" | "StatefulSet" | "ReplicaSet")
            | ("", "ReplicationController")
            | ("batch", "Job") => Some(&["spec", "template"]),
            ("batch", "CronJob") => Some(&["spec", "jobTemplate", "spec", "template"]),
            _ => None,
        }
    }

    /// The init containers, then the containers, of a kind that runs pods.
    pub fn containers(&self) -> impl Iterator<Item = &Node> {
        let lists = self.pod_template().map(|pod| [&pod["spec"]["initContainers"], &pod["spec"]["containers"]]);
        lists.into_iter().flatten().flat_map(Node::items)
    }

    pub fn containers_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        let spec = self.pod_template_mut().and_then(|pod| pod.get_mut("spec"));
        spec.into_iter()
            .flat_map(Node::entries_mut)
            .filter(|entry| matches!(entry.key.as_str(), "initContainers" | "containers"))
            .flat_map(|entry| entry.value.items_mut())
    }

    /// Where one of this object's spans lies. What was not read from the file lies at the object's origin.
    pub fn locate(&self, span: Span) -> Option<Location> {
        self.origin.as_ref().map(|origin| Location::new(&origin.source, span.or(origin.span)))
    }
}

impl Deref for Object {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.root
    }
}

impl DerefMut for Object {
    fn deref_mut(&mut self) -> &mut Node {
        &mut self.root
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.root.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde_json::Value::deserialize(deserializer).map(Self::from_json)
    }
}

/// What makes an object the same one across API versions. Displays as `Kind namespace/name`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObjectId {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub group: String,
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    pub name: String,
}

impl ObjectId {
    pub fn new(group: &str, kind: &str, namespace: Option<&str>, name: &str) -> Self {
        Self { group: group.into(), kind: kind.into(), namespace: namespace.map(Into::into), name: name.into() }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}
