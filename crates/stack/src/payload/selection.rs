//! The annotations that say which clusters an object of a payload is for.

use std::collections::BTreeSet;

use dunnage_manifest::{Object, Problem, closest, suggestion};
use semver::Version;

use crate::spec::Addon;

pub(super) const INCLUDE: &str = "include.release.openshift.io/";
const EXCLUDE: &str = "exclude.release.openshift.io/";
const CAPABILITY: &str = "capability.openshift.io/name";
const FEATURE_SET: &str = "release.openshift.io/feature-set";
const FEATURE_GATE: &str = "release.openshift.io/feature-gate";
const MAJOR_VERSION: &str = "release.openshift.io/major-version";

const DEFAULT_PROFILE: &str = "self-managed-high-availability";
const DEFAULT_FEATURE_SET: &str = "Default";
const FEATURE_SETS: [&str; 5] =
    [DEFAULT_FEATURE_SET, "TechPreviewNoUpgrade", "DevPreviewNoUpgrade", "CustomNoUpgrade", "OKD"];

pub(super) struct Selection<'a> {
    addon: &'a Addon,
    pub profile: &'a str,
    feature_set: &'a str,
    major_version: Option<u64>,
}

impl<'a> Selection<'a> {
    pub fn new(addon: &'a Addon, version: Option<&Version>) -> Result<Self, Problem> {
        let feature_set = addon.feature_set.as_deref().filter(|set| !set.is_empty()).unwrap_or(DEFAULT_FEATURE_SET);
        if !FEATURE_SETS.contains(&feature_set) {
            return Err(Problem::invalid(format!("unknown feature set `{feature_set}`"))
                .with_help(suggestion(feature_set, FEATURE_SETS)));
        }
        let profile = addon.profile.as_deref().unwrap_or(DEFAULT_PROFILE);
        Ok(Self { addon, profile, feature_set, major_version: version.map(|version| version.major) })
    }

    /// Refuses a misspelt profile or capability, which would otherwise leave objects out without a word.
    pub fn check_against<'o>(&self, objects: impl Iterator<Item = &'o Object>) -> Result<(), Problem> {
        let (mut profiles, mut known) = (BTreeSet::new(), BTreeSet::new());
        for object in objects {
            let annotations = object["metadata"]["annotations"].entries();
            profiles.extend(annotations.iter().filter_map(|entry| entry.key.strip_prefix(INCLUDE)));
            known.extend(capabilities(object));
        }
        if !profiles.contains(self.profile) {
            let help = if profiles.is_empty() {
                format!("no object has an `{INCLUDE}…` annotation; use `manifests` for plain files")
            } else {
                suggestion(self.profile, profiles)
            };
            let message = format!("nothing in the payload is for the profile `{}`", self.profile);
            return Err(Problem::invalid(message).with_help(help));
        }
        // A cluster has capabilities that one component never mentions, so only a near miss is a mistake.
        let given = self.addon.capabilities.as_deref().unwrap_or_default();
        let disabled = || known.iter().copied().filter(|name| !given.iter().any(|given| given == name));
        for name in given.iter().filter(|name| !known.contains(name.as_str())) {
            if let Some(meant) = closest(name, disabled()) {
                return Err(Problem::invalid(format!("unknown capability `{name}`"))
                    .with_help(format!("did you mean `{meant}`?")));
            }
        }
        Ok(())
    }

    pub fn includes(&self, object: &Object) -> bool {
        let is_marked = |prefix: &str, word: &str| object.annotation(&format!("{prefix}{word}")) == Some("true");
        is_marked(INCLUDE, self.profile)
            && !self.addon.exclude.as_ref().is_some_and(|word| is_marked(EXCLUDE, word))
            && self.has_capabilities(object)
            && self.has_features(object)
            && self.has_major_version(object)
    }

    fn has_capabilities(&self, object: &Object) -> bool {
        let enabled = self.addon.capabilities.as_ref();
        enabled.is_none_or(|enabled| capabilities(object).all(|needed| enabled.iter().any(|name| name == needed)))
    }

    fn has_features(&self, object: &Object) -> bool {
        match (object.annotation(FEATURE_SET), object.annotation(FEATURE_GATE)) {
            (None, None) => true,
            (Some(_), Some(_)) => false,
            (Some(sets), None) => {
                sets.split(',').all(|set| FEATURE_SETS.contains(&set))
                    && sets.split(',').any(|set| set == self.feature_set)
            }
            (None, Some(gates)) => requirements(gates)
                .all(|(gate, is_wanted)| self.addon.feature_gates.iter().any(|enabled| enabled == gate) == is_wanted),
        }
    }

    fn has_major_version(&self, object: &Object) -> bool {
        let (Some(listed), Some(major)) = (object.annotation(MAJOR_VERSION), self.major_version) else {
            return true;
        };
        let (mut wanted, mut unwanted) = (BTreeSet::new(), BTreeSet::new());
        for (number, is_wanted) in requirements(listed) {
            let Ok(number) = number.parse::<u64>() else { return false };
            if is_wanted { &mut wanted } else { &mut unwanted }.insert(number);
        }
        (object.is_crd() || object.is("config.openshift.io", "FeatureGate"))
            && wanted.is_disjoint(&unwanted)
            && !unwanted.contains(&major)
            && (wanted.is_empty() || wanted.contains(&major))
    }
}

fn capabilities(object: &Object) -> impl Iterator<Item = &str> {
    object.annotation(CAPABILITY).filter(|names| !names.is_empty()).into_iter().flat_map(|names| names.split('+'))
}

/// The items of a list such as `A, -B`, each with whether it is wanted.
fn requirements(list: &str) -> impl Iterator<Item = (&str, bool)> {
    let items = list.split(',').map(str::trim).filter(|item| !item.is_empty());
    items.map(|item| item.strip_prefix('-').map_or((item, true), |item| (item, false)))
}
