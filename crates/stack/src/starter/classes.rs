//! The StorageClasses that a cluster already has.

use std::collections::BTreeMap;

use dunnage_manifest::{Node, Object};
use itertools::Itertools;

use super::Survey;
use crate::spec::{BindingMode, Class, ReclaimPolicy, StackSpec};

/// The entry that makes a driver's `usual` class into the `live` one, saying only where the two differ.
pub(super) fn describe(live: &Object, usual: &Object, is_default: bool) -> Class {
    let parameters = |class: &Object| class["parameters"].decode::<BTreeMap<String, String>>().unwrap_or_default();
    let (wanted, inherited) = (parameters(live), parameters(usual));
    let dropped = inherited.keys().filter(|name| !wanted.keys().any(|kept| kept.eq_ignore_ascii_case(name)));
    let dropped: Vec<_> = dropped.map(|name| (name.clone(), None)).collect();
    let differing = |key: &str| Some(&live[key]).filter(|value| **value != usual[key]);
    let can_expand = |class: &Object| class["allowVolumeExpansion"].as_bool().unwrap_or(false);
    Class {
        name: live.name().to_owned(),
        // Said either way: otherwise the first class would become the default of a cluster that has none.
        default: Some(is_default),
        parameters: wanted.into_iter().map(|(name, value)| (name, Some(value))).chain(dropped).collect(),
        reclaim_policy: differing("reclaimPolicy").and_then(|policy| policy.decode::<ReclaimPolicy>().ok()),
        volume_binding_mode: differing("volumeBindingMode").and_then(|mode| mode.decode::<BindingMode>().ok()),
        allow_volume_expansion: Some(can_expand(live)).filter(|expands| *expands != can_expand(usual)),
        mount_options: differing("mountOptions").and_then(|options| options.decode().ok()),
        allowed_topologies: live["allowedTopologies"].decode().unwrap_or_default(),
        ..Class::default()
    }
}

/// Whether a class holds a password, which must not be copied into a file meant for version control.
pub(super) fn holds_secret(class: &Object) -> bool {
    let parameters = class["parameters"].entries().iter().map(|entry| format!("{}={}", entry.key, entry.value.text()));
    let mut texts = parameters.chain(class["mountOptions"].items().iter().map(Node::text).map(str::to_owned));
    texts.any(|text| !dunnage_manifest::redact::ranges(&text).is_empty())
}

/// A note that names the classes which the Stack does not take over.
pub(super) fn left_alone(survey: &Survey, spec: &StackSpec) -> Option<String> {
    let listed: Vec<&str> =
        spec.addons.iter().flat_map(|addon| addon.classes.iter().flatten()).map(|class| class.name.as_str()).collect();
    let others = survey.classes.iter().map(Object::name).filter(|name| !listed.contains(name));
    let is_default = |name: &str| survey.facts.default_classes.iter().any(|default| default == name);
    let names =
        others.map(|name| if is_default(name) { format!("{name} (the default)") } else { name.to_owned() }).join(", ");
    (!names.is_empty()).then(|| format!("these classes stay as they are, and `dunnage verify` can prove them: {names}"))
}
