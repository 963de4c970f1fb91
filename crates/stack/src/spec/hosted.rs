//! The management side of a hosted control plane.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Hosted {
    /// The management cluster's namespace that holds the guest's control plane.
    pub namespace: String,
}
