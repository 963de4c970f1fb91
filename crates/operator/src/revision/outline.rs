//! The part of a Stack that is the same for every cluster.

use dunnage_engine::fetch::Content;
use dunnage_manifest::{Object, Problem, Problems, Variables};
use dunnage_stack::Stack;
use dunnage_stack::spec::{Addon, StackSpec};

/// The keys of `spec` that say where and how a stack goes. A change to them makes no revision.
pub const FLEET_KEYS: [&str; 4] = ["clusters", "rollout", "serviceAccountName", "deletionPolicy"];

const SOURCE_KEYS: [&str; 5] = ["name", "driver", "manifests", "payload", "when"];

/// The fleet's keys, and of each add-on only its source. The rest may need a cluster's variables.
pub fn outline(document: &Object, variables: &Variables) -> Result<StackSpec, Problems> {
    let mut document = document.clone();
    let spec = document.make(&["spec"]);
    retain(spec, |key| FLEET_KEYS.contains(&key) || key == "addons" || key == "variables");
    for addon in spec.make(&["addons"]).items_mut() {
        retain(addon, |key| SOURCE_KEYS.contains(&key));
        addon.get_mut("when").into_iter().for_each(|when| retain(when, |_| false));
    }
    let variables = Variables { keep_missing: true, ..variables.clone() };
    Ok(Stack::new(document)?.resolve(&variables)?.spec)
}

fn retain(mapping: &mut dunnage_manifest::Node, keep: impl Fn(&str) -> bool) {
    if let dunnage_manifest::Value::Map(entries) = &mut mapping.value {
        entries.retain(|entry| keep(&entry.key));
    }
}

/// Where an add-on's files are, unless the catalog has them.
pub fn reference(addon: &Addon) -> Result<Option<(&str, Content)>, Problem> {
    let manifests = addon.manifests.as_deref().or(addon.driver_file());
    let payload = addon.payload.as_deref().map(|reference| (reference, Content::Payload));
    let found = payload.or(manifests.map(|reference| (reference, Content::Manifests)));
    match found {
        Some((reference, _)) if dunnage_manifest::variables::has_expression(reference) => {
            let message = format!("the source of add-on {} has a variable with no value", addon.name());
            let help = "files are fetched once for all clusters; give the value in `variables`, \
                        or choose between add-ons with `when`";
            Err(Problem::invalid(message).with_help(help))
        }
        found => Ok(found),
    }
}
