//! The Stack's types. Their doc comments become its JSON Schema and its reference page.

mod addon;
mod condition;
mod driver;
mod fleet;
mod hosted;
mod target;

use std::collections::BTreeMap;

pub use addon::{Addon, AddonSource, Omit, Patch, Remove};
pub use condition::{OneOrMany, VersionRange, When};
pub use driver::*;
use dunnage_manifest::Platform;
pub use fleet::*;
pub use hosted::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use target::Target;

/// The storage that a cluster, or each cluster of a fleet, should have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct StackSpec {
    /// The drivers, manifests and payloads to install.
    pub addons: Vec<Addon>,
    /// The Kubernetes distribution. Detected when there is a cluster to ask.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub platform: Option<Platform>,
    /// Dunnage's own image, for the `local` driver and helper containers. Defaults to `DUNNAGE_IMAGE`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// Replaces the registry of every image, as in `mirror.example.com/k8s`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub registry_mirror: Option<String>,
    /// Names of pull Secrets to give every pod. Each must exist in the pod's namespace.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub image_pull_secrets: Vec<String>,
    /// The HTTP proxy, for the containers that call out of the cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proxy: Option<Proxy>,
    /// More certificate authorities, for the containers that call out of the cluster.
    #[serde(default, rename = "trustedCA", skip_serializing_if = "Option::is_none")]
    pub trusted_ca: Option<TrustedCa>,
    /// The kubelet's folder on the nodes. Defaults to the platform's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kubelet_dir: Option<String>,
    /// Values for `${…}` in this Stack and its manifests. `--var` and `--var-file` override them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, String>,
    /// Findings of `check` that should not stop this stack.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allow: Vec<Allow>,
    /// Runs controllers in a management cluster, beside a hosted control plane.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hosted: Option<Hosted>,
    /// The clusters that the operator keeps this stack on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clusters: Option<Clusters>,
    /// The order in which a change reaches those clusters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rollout: Option<Rollout>,
    /// A ServiceAccount of the Stack's namespace, as which the operator acts on its own cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service_account_name: Option<String>,
    /// What the operator does when the Stack is deleted or a cluster stops matching. Defaults to `Keep`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deletion_policy: Option<DeletionPolicy>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Proxy {
    /// The proxy's URL for plain HTTP, without a password.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub http_proxy: Option<String>,
    /// The proxy's URL for HTTPS, without a password.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub https_proxy: Option<String>,
    /// Hosts to reach directly, separated by commas. The API server and metadata services always are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_proxy: Option<String>,
    /// For URLs with a password: a Secret in the pod's namespace with the keys `HTTP_PROXY` and `HTTPS_PROXY`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TrustedCa {
    /// The certificates themselves, in PEM form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pem: Option<String>,
    /// Instead of `pem`: a ConfigMap in the pod's namespace that holds them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config_map: Option<String>,
    /// The ConfigMap's key. Defaults to `ca-bundle.crt`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Allow {
    /// The rule's name.
    pub rule: String,
    /// The objects to allow it for. Defaults to all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<Target>,
}
