//! Where a running sandbox keeps its files. `xtask` writes them and tests read them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// Names the sandbox's folder to everything that runs inside it.
pub const SANDBOX_VARIABLE: &str = "DUNNAGE_SANDBOX";

/// `cluster-1`, `cluster-2`, …, which are also the names of the kubeconfig's contexts.
pub fn cluster_name(index: u8) -> String {
    format!("cluster-{}", index + 1)
}

/// `node-a`, `node-b`. Every cluster uses the same names.
pub fn node_name(index: u8) -> String {
    format!("node-{}", char::from(b'a' + index))
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Layout(PathBuf);

impl Layout {
    pub fn at(dir: PathBuf) -> Self {
        Self(dir)
    }

    /// The sandbox that this process runs in.
    pub fn current() -> Result<Self> {
        let dir = std::env::var_os(SANDBOX_VARIABLE)
            .context("not in a sandbox; use `cargo xtask test SUITE` or `cargo xtask sandbox`")?;
        Ok(Self(dir.into()))
    }

    pub fn dir(&self) -> &Path {
        &self.0
    }

    /// Holds `dunnage`, `sandbox` and `xtask`.
    pub fn bin(&self) -> PathBuf {
        self.0.join("bin")
    }

    /// Holds a context for every cluster.
    pub fn kubeconfig(&self) -> PathBuf {
        self.0.join("kubeconfig")
    }

    pub fn cluster(&self, cluster: &str) -> PathBuf {
        self.0.join("clusters").join(cluster)
    }

    /// Holds one cluster's context alone.
    pub fn cluster_kubeconfig(&self, cluster: &str) -> PathBuf {
        self.cluster(cluster).join("admin.kubeconfig")
    }

    pub fn audit_log(&self, cluster: &str) -> PathBuf {
        self.cluster(cluster).join("audit.log")
    }

    pub fn node(&self, cluster: &str, node: &str) -> PathBuf {
        self.cluster(cluster).join(node)
    }

    /// Holds the process id of a running node's first process.
    pub fn node_pid(&self, cluster: &str, node: &str) -> PathBuf {
        self.node(cluster, node).join("init.pid")
    }
}
