//! One entry of `spec.addons`.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Class, Target, When};

/// Something to install. It has exactly one of `driver`, `manifests` and `payload`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Addon {
    /// The add-on's name within the stack. A driver's defaults to the driver's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// A driver of the catalog, or the path of a file that describes one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub driver: Option<String>,
    /// A file, folder or kustomization; or `configmap://NAME`, or `oci://REFERENCE`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub manifests: Option<String>,
    /// An OpenShift release payload: a folder, an OCI archive, an image reference or `configmap://NAME`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub payload: Option<String>,

    /// The driver's version. Without one, the installed version stays until `apply --upgrade`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The driver's namespace. For manifests, the namespace of objects that name none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// The driver's settings, which `dunnage catalog DRIVER` lists.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<String, serde_json::Value>,
    /// The driver's StorageClasses, in place of its own. An empty list means none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classes: Option<Vec<Class>>,
    /// Images to use in place of the catalog's or the payload's, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub images: BTreeMap<String, String>,

    /// The payload's cluster profile. Defaults to `self-managed-high-availability`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    /// The payload's enabled capabilities. Defaults to all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capabilities: Option<Vec<String>>,
    /// The payload's feature set. Defaults to `Default`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feature_set: Option<String>,
    /// The payload's enabled feature gates.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub feature_gates: Vec<String>,
    /// Leaves out the payload's objects annotated `exclude.release.openshift.io/` and this word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exclude: Option<String>,

    /// Changes to the add-on's objects, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub patches: Vec<Patch>,
    /// Installs the add-on only on clusters where this holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<When>,
    /// Add-ons that must be ready first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
    /// Files or objects to leave out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omit: Vec<Omit>,
    /// Objects to delete from the cluster. One that holds data is kept, and reported.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remove: Vec<Remove>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddonSource<'a> {
    Driver(&'a str),
    Manifests(&'a str),
    Payload(&'a str),
}

impl Addon {
    /// None unless exactly one is given.
    pub fn source(&self) -> Option<AddonSource<'_>> {
        match (&self.driver, &self.manifests, &self.payload) {
            (Some(driver), None, None) => Some(AddonSource::Driver(driver)),
            (None, Some(manifests), None) => Some(AddonSource::Manifests(manifests)),
            (None, None, Some(payload)) => Some(AddonSource::Payload(payload)),
            _ => None,
        }
    }

    /// The given name, or else the driver's, or its file's.
    pub fn name(&self) -> &str {
        let of_driver = || Path::new(self.driver.as_deref()?).file_stem()?.to_str();
        self.name.as_deref().or_else(of_driver).unwrap_or_default()
    }

    /// The reference to a user's own description, if `driver` is not a name from the catalog.
    pub fn driver_file(&self) -> Option<&str> {
        self.driver.as_deref().filter(|driver| driver.contains('/') || dunnage_manifest::is_manifest_name(driver))
    }
}

/// A change to some of an add-on's objects. It is an error if it matches none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    /// The objects to change. Defaults to the `kind` and `metadata.name` in the patch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// A mapping to merge as a strategic merge patch, or a list of JSON Patch operations.
    pub patch: serde_json::Value,
    /// Makes the change only where this holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<When>,
}

/// What to leave out. It is an error if a pattern or the object matches nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Omit {
    /// Patterns such as `*_deployment.yaml`, matched against the end of a file's path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// Objects, by kind and name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<Target>,
    /// Leaves them out only where this holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<When>,
}

/// An object that should not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Remove {
    /// The object's group and version, such as `apps/v1`.
    pub api_version: String,
    /// The object's kind.
    pub kind: String,
    /// The object's namespace, if its kind has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// The object's name.
    pub name: String,
    /// Deletes it only where this holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<When>,
}
