//! What a Stack comes to for one cluster.

use std::collections::BTreeMap;

use dunnage_manifest::{Object, ObjectId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default)]
pub struct Rendered {
    pub name: String,
    /// Each add-on comes after those that it depends on.
    pub addons: Vec<RenderedAddon>,
    /// Every image that the stack or its proof runs, with the name that nodes pull it by.
    pub images: BTreeMap<String, String>,
    /// What the user should know, though nothing is wrong.
    pub notes: Vec<String>,
}

impl Rendered {
    pub fn placed(&self) -> impl Iterator<Item = &Placed> {
        self.addons.iter().flat_map(|addon| &addon.objects)
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.placed().map(|placed| &placed.object)
    }

    pub fn objects_on(&self, side: Side) -> impl Iterator<Item = &Object> {
        self.placed().filter(move |placed| placed.side == side).map(|placed| &placed.object)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RenderedAddon {
    pub name: String,
    pub kind: AddonKind,
    pub depends_on: Vec<String>,
    pub objects: Vec<Placed>,
    /// Objects that should not exist, from `remove` and from a payload's delete annotations.
    pub removals: Vec<Removal>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum AddonKind {
    Driver {
        driver: String,
        version: String,
    },
    #[default]
    Manifests,
    Payload,
}

/// An object, with where and how it is installed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Placed {
    pub object: Object,
    pub side: Side,
    /// It is created if missing, and never changed.
    pub create_only: bool,
    /// Set for the objects of a payload.
    pub run_level: Option<RunLevel>,
}

impl From<Object> for Placed {
    fn from(object: Object) -> Self {
        let create_only = object.annotation("release.openshift.io/create-only");
        let create_only = create_only.is_some_and(|value| value.eq_ignore_ascii_case("true"));
        Self { object, side: Side::Guest, create_only, run_level: None }
    }
}

/// Which cluster of a hosted stack. Without `hosted`, everything is the guest's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    #[default]
    Guest,
    Management,
}

/// A payload's steps are barriers. Within one, components proceed side by side, each in order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunLevel {
    /// Counts the payload's distinct run levels from 0, in the order that they run.
    pub step: usize,
    pub component: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Removal {
    pub api_version: String,
    pub id: ObjectId,
}
