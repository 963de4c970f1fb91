//! Rolls pods when a Secret that they read changes, or a ConfigMap that rendering could not see.

use std::collections::HashMap;

use dunnage_cluster::Resource;
use dunnage_manifest::{Node, Value};
use dunnage_stack::{configuration_inputs, restarts_on_change};

use super::{Step, Surroundings, managers};
use crate::record::SealKey;
use crate::site::Key;

const ANNOTATION: &str = "dunnage.dev/inputs-hash";
/// Put into each namespace a moment after it is made, and read afresh by the clients that use them.
const PUBLISHED: [&str; 2] = ["kube-root-ca.crt", "openshift-service-ca.crt"];

/// What a step's pods read. A payload's operators watch their own configuration.
pub(super) fn inputs(step: &Step) -> Vec<Key> {
    if !restarts_on_change(&step.object) || step.run_level.is_some() {
        return Vec::new();
    }
    let inputs = configuration_inputs(&step.object).into_iter();
    inputs.filter(|id| !PUBLISHED.contains(&&*id.name)).map(|id| (step.side(), id)).collect()
}

pub(super) fn stamp(steps: &mut [Step], surroundings: &Surroundings, key: &SealKey) {
    let own: HashMap<&Key, &Step> = steps.iter().map(|step| (&step.key, step)).collect();
    let content = |input: &Key| match own.get(input) {
        Some(step) => own_content(step),
        None => surroundings.get(input).map(|live| [live["data"].clone(), live["binaryData"].clone()]),
    };
    let hash = |step: &Step| {
        let contents: Vec<Node> = inputs(step).iter().filter_map(content).flatten().collect();
        let contents: Vec<&Node> = contents.iter().filter(|it| !it.entries().is_empty()).collect();
        (!contents.is_empty()).then(|| key.hash(contents))
    };
    let hashes: Vec<Option<String>> = steps.iter().map(hash).collect();
    for (step, hash) in steps.iter_mut().zip(hashes) {
        if let (Some(pod), Some(hash)) = (step.object.pod_template_mut(), hash) {
            pod.set(&["metadata", "annotations", ANNOTATION], hash);
        }
    }
}

/// What one of the stack's own objects will hold after this run.
fn own_content(step: &Step) -> Option<[Node; 2]> {
    match &step.live {
        Some(live) if step.create_only => Some([live["data"].clone(), live["binaryData"].clone()]),
        // Only the keys that we set, so that a rollback comes to the same hash as an apply.
        Some(live) if step.is_stub => {
            let is_ours = |key: &str| managers::we_own(live, &["f:data", &format!("f:{key}")]);
            let ours = live["data"].entries().iter().filter(|entry| is_ours(&entry.key));
            Some([Value::Map(ours.cloned().collect()).into(), Node::default()])
        }
        _ if step.create_only || Resource::SECRET.holds(step.id()) => {
            Some([step.object["data"].clone(), step.object["binaryData"].clone()])
        }
        _ => None,
    }
}
