//! The drivers' own workloads, and what `check` needs to judge them.

use std::collections::BTreeSet;

use dunnage_manifest::{KubernetesVersion, Object, ObjectId, Platform};
use serde::{Deserialize, Serialize};

use super::{Event, Message, Pod};

/// One cluster's worth. No object here holds a secret.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Installs {
    pub kubernetes: Option<KubernetesVersion>,
    pub platform: Option<Platform>,
    /// The kubelet's folder, where the nodes publish it.
    pub kubelet_dir: Option<String>,
    pub workloads: Option<Vec<Workload>>,
    /// CSIDrivers and classes, whole.
    pub judged: Vec<Object>,
    /// Accounts, roles and whatever else the rules looked up and found.
    pub found: Vec<Object>,
    pub absent: BTreeSet<ObjectId>,
}

/// A Deployment, StatefulSet or DaemonSet that is part of a storage driver.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Workload {
    pub object: Object,
    pub pods: Option<Vec<Pod>>,
    /// Warnings about it and its pods, read only while one is not ready.
    pub events: Vec<Event>,
    pub logs: Vec<LogLine>,
}

/// A line of a container's log that names a known kind of trouble. No other line is kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogLine {
    pub pod: String,
    pub container: String,
    pub text: Message,
}
