//! The management side of a hosted control plane.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Hosted {
    /// The management cluster's namespace that holds the guest's control plane.
    pub namespace: String,
    /// The Secret there with the guest's admin kubeconfig. Defaults to `service-network-admin-kubeconfig`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kubeconfig_secret: Option<String>,
    /// That Secret's key. Defaults to `kubeconfig`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kubeconfig_key: Option<String>,
    /// The object in that namespace that owns the management side's objects, and takes them with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<Owner>,
    /// The priority of the management side's pods. On OpenShift it defaults to `hypershift-control-plane`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub priority_class_name: Option<String>,
    /// Labels of the management nodes that those pods may run on.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub node_selector: BTreeMap<String, String>,
    /// More taints for those pods to tolerate.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tolerations: Vec<Toleration>,
    /// More labels for those pods.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// The `_id` label of the guest's metrics. Defaults to the UID of its `kube-system`.
    #[serde(default, rename = "clusterID", skip_serializing_if = "Option::is_none")]
    pub cluster_id: Option<String>,
}

impl Hosted {
    pub fn kubeconfig_secret(&self) -> &str {
        self.kubeconfig_secret.as_deref().unwrap_or("service-network-admin-kubeconfig")
    }

    pub fn kubeconfig_key(&self) -> &str {
        self.kubeconfig_key.as_deref().unwrap_or("kubeconfig")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Owner {
    /// The owner's group and version, such as `hypershift.openshift.io/v1beta1`.
    pub api_version: String,
    /// The owner's kind, such as `HostedControlPlane`.
    pub kind: String,
    /// The owner's name.
    pub name: String,
    /// The owner's `metadata.uid`.
    pub uid: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Toleration {
    /// The taint's key. Without one, any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// `Equal`, the default, or `Exists`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operator: Option<String>,
    /// The taint's value, for `Equal`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The taint's effect. Without one, any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effect: Option<String>,
    /// How long to stay under a `NoExecute` taint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub toleration_seconds: Option<i64>,
}
