use dunnage_manifest::{Entry, Node, Object, Value};

use super::crossplane::selections;
use crate::Rule;
use crate::model::{RESOURCE_SET, Set, is_templated};
use crate::sink::{Sink, key};

pub const RULE: Rule = Rule {
    name: "shared-selector",
    about: "In a template that is rendered once for each cluster, a selector has only fixed labels. With a \
            second cluster it matches that one's objects too.",
    example: "
 apiVersion: iam.aws.upbound.io/v1beta1
 kind: Role
 metadata: {name: '${cluster}-driver', labels: {for: driver, cluster: '${cluster}'}}
 ---
 apiVersion: iam.aws.upbound.io/v1beta1
 kind: RolePolicyAttachment
 metadata: {name: '${cluster}-driver'}
 spec:
   forProvider:
-    roleSelector: {matchLabels: {for: driver}}
+    roleSelector: {matchLabels: {for: driver, cluster: '${cluster}'}}
",
    check,
};

const HELP: &str = "select by a label that holds the cluster's name, and put that label on what is selected";

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for selection in selections(set).filter(|it| !it.is_narrowed() && is_fixed(it.from, it.labels())) {
        if selection.matches().iter().any(|target| is_per_cluster(target)) {
            let message = format!("`{}` would match another cluster's {} too", selection.entry.key, selection.kind);
            out.warning(selection.from, selection.entry, &message, HELP);
        }
    }
    for resource_set in set.of(RESOURCE_SET).filter(|it| is_per_cluster(it)) {
        let (spec, selector) = (&resource_set["spec"], &resource_set["spec"]["clusterSelector"]);
        if is_fixed(resource_set, selector["matchLabels"].entries()) && selector.get("matchExpressions").is_none() {
            out.warning(
                resource_set,
                key(spec, "clusterSelector"),
                "each cluster's copy of this would select the other clusters too",
                HELP,
            );
        }
    }
}

/// Each cluster has its own, side by side with the others'.
fn is_per_cluster(object: &Object) -> bool {
    is_templated(object, &object["metadata"]["name"]) && !is_templated(object, &object["metadata"]["namespace"])
}

fn is_fixed(object: &Object, labels: &[Entry]) -> bool {
    let has_variable = |label: &Entry| {
        let key = Node::new(Value::String(label.key.clone()), label.key_span);
        is_templated(object, &label.value) || is_templated(object, &key)
    };
    !labels.iter().any(has_variable)
}
