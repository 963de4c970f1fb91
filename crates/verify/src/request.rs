//! What to prove, how, and why a run may not start.

use std::time::Duration;

use dunnage_examine::Management;

use crate::Outcome;

/// All that a proof's pods need.
pub const IMAGE: &str = "busybox:1";

#[derive(Clone, Debug)]
pub struct Settings {
    /// Where claims and pods are made. It must exist, and hold the pull secrets.
    pub namespace: String,
    pub image: String,
    pub pull_secrets: Vec<String>,
    /// How long each step may take.
    pub step_limit: Duration,
    /// The bytes to claim, in place of the least that the driver allows.
    pub size: Option<u64>,
    /// Where a hosted cluster's controllers run, for the diagnosis of a failure.
    pub management: Option<Management>,
}

impl Settings {
    pub fn new(namespace: impl Into<String>) -> Self {
        Self {
            namespace: namespace.into(),
            image: IMAGE.to_owned(),
            pull_secrets: Vec::new(),
            step_limit: Duration::from_secs(180),
            size: None,
            management: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    /// One volume is claimed, written, read and deleted.
    #[default]
    Quick,
    /// Everything that the class or its driver offers.
    Full,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub classes: Vec<String>,
    pub depth: Depth,
    /// Also makes the quick proof on every eligible node.
    pub each_node: bool,
    /// SecretProviderClasses of the namespace to mount.
    pub secret_provider_classes: Vec<String>,
}

impl Request {
    pub fn quick(classes: Vec<String>) -> Self {
        Self { classes, ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub enum Progress {
    /// What a task is doing now. `doing` can be shown alone.
    Step {
        task: String,
        doing: String,
    },
    Ended {
        task: String,
    },
    Outcome(Outcome),
}

/// Why nothing could be proved. Nothing has been made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cluster(#[from] dunnage_cluster::Error),
    #[error("there is no StorageClass `{name}`; {hint}")]
    NoClass { name: String, hint: String },
    #[error("there is no namespace `{0}` to make claims and pods in")]
    NoNamespace(String),
}
