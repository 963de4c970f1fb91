//! The Kubernetes distributions whose differences matter to storage.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Node;

pub const DEFAULT_KUBELET_DIR: &str = "/var/lib/kubelet";

/// A Kubernetes distribution. `ibmcloud` and `powervs` are OpenShift on those clouds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Plain,
    Eks,
    Aks,
    OpenShift,
    IbmCloud,
    PowerVs,
    K3s,
    K0s,
    MicroK8s,
    Kind,
}

impl Platform {
    pub fn is_openshift(self) -> bool {
        matches!(self, Self::OpenShift | Self::IbmCloud | Self::PowerVs)
    }

    /// Where the platform's kubelet keeps pods and plugins, unless it was told otherwise.
    pub fn kubelet_dir(self) -> &'static str {
        match self {
            Self::K0s => "/var/lib/k0s/kubelet",
            Self::MicroK8s => "/var/snap/microk8s/common/var/lib/kubelet",
            _ => DEFAULT_KUBELET_DIR,
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Platform {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = Node::from(name.to_lowercase());
        name.decode().map_err(|error| format!("unknown platform; {}", error.help.unwrap_or_default()))
    }
}
