use dunnage_manifest::Selector;

use crate::Rule;
use crate::model::{Set, is_known};
use crate::sink::{Sink, key};

pub const RULE: Rule = Rule {
    name: "selector-mismatch",
    about: "A workload's selector is empty, or does not match the labels of its own pods.",
    example: "
 apiVersion: apps/v1
 kind: DaemonSet
 metadata: {name: node}
 spec:
   selector: {matchLabels: {app: node}}
   template:
-    metadata: {labels: {app: controller}}
+    metadata: {labels: {app: node}}
     spec:
       containers: [{name: driver, image: example.com/driver:v1}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for workload in set.workloads.iter().filter(|workload| workload.object.group() == "apps") {
        let (object, labels) = (workload.object, &workload.template["metadata"]["labels"]);
        let written = &object["spec"]["selector"];
        let Some(selector) = written.decode::<Selector>().ok().filter(|_| written.is_map()) else {
            continue;
        };
        let at = key(&object["spec"], "selector");
        let mut selected = selector.match_labels.keys().map(|key| &labels[key.as_str()]);
        let is_vague = labels.is_unfilled()
            || labels.entries().iter().any(|label| !is_known(&label.key))
            || selected.any(|value| !value.is_null() && value.as_str().is_none());
        if selector.is_empty() {
            out.error(object, at, "the selector is empty", "select the labels of the pod template");
        } else if !is_vague && !selector.matches(|key| labels[key].as_str()) {
            let has_variable =
                !is_known(&selector.to_string()) || labels.entries().iter().any(|it| it.value.is_unfilled());
            let message = format!("the selector `{selector}` does not match the pod template's labels");
            let help = "give the template these labels; a selector cannot change once it is applied";
            out.add(crate::Severity::error_if(!has_variable), object, at, &message, help);
        }
    }
}
