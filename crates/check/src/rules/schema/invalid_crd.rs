use crate::Rule;
use crate::model::{CRD, Set, is_known};
use crate::sink::{Sink, key};

pub const RULE: Rule = Rule {
    name: "invalid-crd",
    about: "A CRD is not named after its plural and group, does not store exactly one version, has a \
            version without a schema, or lacks the approval annotation that a `k8s.io` group needs.",
    example: "
 apiVersion: apiextensions.k8s.io/v1
 kind: CustomResourceDefinition
 metadata:
-  name: pool.example.com
+  name: pools.example.com
 spec:
   group: example.com
   names: {kind: Pool, plural: pools}
   scope: Cluster
   versions:
     - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
",
    check,
};

const APPROVAL: &str = "api-approved.kubernetes.io";

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for crd in set.of(CRD).filter(|crd| crd.version() == "v1") {
        let spec = &crd["spec"];
        let (Some(plural), Some(group)) = (spec["names"]["plural"].as_str(), spec["group"].as_str()) else {
            continue;
        };
        let name = format!("{plural}.{group}");
        if crd.name() != name && is_known(&name) && is_known(crd.name()) {
            let message = "a CRD must be named after its plural and its group";
            out.error(crd, &crd["metadata"]["name"], message, &format!("name it `{name}`"));
        }
        let is_protected = [".k8s.io", ".kubernetes.io"].iter().any(|domain| group.ends_with(domain));
        if is_protected && crd.annotation(APPROVAL).is_none() {
            let message = format!("a CRD of the group `{group}` needs the annotation `{APPROVAL}`");
            out.error(crd, &spec["group"], &message, "restore it from the CRD as its authors publish it");
        }
        let versions = spec["versions"].items();
        let stored = versions.iter().filter(|version| version["storage"].as_bool() == Some(true)).count();
        if stored != 1 && !versions.is_empty() && !versions.iter().any(|it| it["storage"].is_unfilled()) {
            let message = format!("this CRD stores {stored} versions");
            out.error(crd, key(spec, "versions"), &message, "set `storage: true` on exactly one");
        }
        for version in versions.iter().filter(|it| it.is_map() && it["schema"].get("openAPIV3Schema").is_none()) {
            let message = format!("the version `{}` has no schema", version["name"].text());
            out.error(crd, version, &message, "add `schema.openAPIV3Schema`");
        }
    }
}
