//! Fits wanted workloads to what the live ones cannot, or must not, give up.

use dunnage_manifest::{Node, Object};
use dunnage_stack::{Side, restarts_on_change};

use super::{Step, managers};

const POD_LABELS: [&str; 4] = ["spec", "template", "metadata", "labels"];

/// The labels of a workload's pods, before and after they were fitted to its selector.
struct Relabelled {
    namespace: Option<crate::site::Key>,
    written: Node,
    fitted: Node,
}

pub(super) fn to_live(steps: &mut [Step]) {
    let mut relabelled = Vec::new();
    for step in steps.iter_mut().filter(|step| restarts_on_change(&step.object)) {
        let Some(live) = &step.live else { continue };
        if step.side() == Side::Management {
            keep_resources(&mut step.object, live);
        }
        if live["spec"]["selector"] != step.object["spec"]["selector"] {
            let written = step.object.at(&POD_LABELS).clone();
            keep_selector(&mut step.object, live);
            let fitted = step.object.at(&POD_LABELS).clone();
            relabelled.push(Relabelled { namespace: step.namespace_key(), written, fitted });
        }
    }
    for pods in &relabelled {
        let neighbours = steps.iter_mut().filter(|step| step.namespace_key() == pods.namespace);
        neighbours.for_each(|step| follow(&mut step.object, pods));
    }
}

/// A selector cannot change, and replacing the workload would stop all of its pods at once.
fn keep_selector(wanted: &mut Object, live: &Object) {
    let selector = &live["spec"]["selector"];
    wanted.set(&["spec", "selector"], selector.clone());
    let exact = selector["matchLabels"].entries().iter().map(|entry| entry.key.as_str());
    let tested = selector["matchExpressions"].items().iter().map(|it| it["key"].text());
    for key in exact.chain(tested) {
        match live.at(&POD_LABELS).get(key) {
            Some(value) => wanted.make(&POD_LABELS).set(&[key], value.clone()),
            None => _ = wanted.make(&POD_LABELS).remove(key),
        }
    }
}

/// Keeps a Service or a disruption budget on the pods that it was written for.
fn follow(object: &mut Object, pods: &Relabelled) {
    let path: &[&str] = match object.kind() {
        "Service" => &["spec", "selector"],
        "PodDisruptionBudget" => &["spec", "selector", "matchLabels"],
        _ => return,
    };
    let Some(selector) = object.at_mut(path) else { return };
    if selector.entries().iter().all(|entry| pods.written[&*entry.key] == entry.value) {
        for entry in selector.entries_mut() {
            pods.fitted.get(&entry.key).into_iter().for_each(|it| entry.value = it.clone());
        }
    }
}

/// In a management cluster, an autoscaler sizes the control plane's pods.
fn keep_resources(wanted: &mut Object, live: &Object) {
    for container in wanted.containers_mut() {
        let name = container["name"].text();
        let item = format!(r#"k:{{"name":"{name}"}}"#);
        let path = ["f:spec", "f:template", "f:spec", "f:containers", &item, "f:resources"];
        let sized = live.containers().find(|it| it["name"].text() == name);
        if let Some(sized) = sized.filter(|_| managers::others_own(live, &path)) {
            container.set(&["resources"], sized["resources"].clone());
        }
    }
}
