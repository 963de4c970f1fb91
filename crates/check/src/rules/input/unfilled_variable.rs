use dunnage_manifest::variables::uses;

use crate::Rule;
use crate::model::Set;
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "unfilled-variable",
    about: "A name, a namespace or an image still holds a `${…}` expression when it is about to be \
            applied. Offline this is no fault, and elsewhere in an object the text is left alone for \
            scripts to use.",
    example: "# with a cluster
 apiVersion: v1
 kind: Namespace
 metadata:
-  name: storage-${CLUSTER}
+  name: storage-blue
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for object in set.objects.iter().filter(|_| !set.context.facts.is_offline()) {
        let names = [&object["metadata"]["name"], &object["metadata"]["namespace"]];
        for node in names.into_iter().chain(object.containers().map(|container| &container["image"])) {
            if let Some(name) = uses(node.text()).map(|found| found.name).next() {
                let message = format!("the variable `{name}` was never filled");
                out.error(object, node, &message, &format!("give its value with `--var {name}=…`"));
            }
        }
    }
}
