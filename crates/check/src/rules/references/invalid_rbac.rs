use dunnage_manifest::{Node, Object, suggestion};

use crate::Rule;
use crate::model::{Binding, CLUSTER_ROLE, ROLE, Set, is_known};
use crate::rules::did_you_mean;
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "invalid-rbac",
    about: "The API server refuses a binding's `roleRef` or subject, or a rule without groups or resources. \
            A misspelt verb, or a group with a version in it, is accepted and grants nothing.",
    example: "
 apiVersion: rbac.authorization.k8s.io/v1
 kind: ClusterRoleBinding
 metadata: {name: provisioner}
 roleRef: {kind: ClusterRole, name: view}
 subjects:
-  - {kind: ServiceAccount, name: provisioner}
+  - {kind: ServiceAccount, name: provisioner, namespace: storage}
",
    check,
};

const VERBS: [&str; 8] = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];
const OTHER_VERBS: [&str; 8] = ["use", "bind", "sign", "post", "put", "head", "proxy", "attest"];

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    set.rbac().bindings.iter().for_each(|&it| binding(out, it));
    for role in set.of(CLUSTER_ROLE).chain(set.of(ROLE)) {
        role["rules"].items().iter().filter(|it| it.is_map()).for_each(|it| rule(out, role, it));
    }
}

fn binding(out: &mut Sink<'_>, binding: Binding<'_>) {
    let (object, reference) = (binding.object, &binding.object["roleRef"]);
    let mut one_of = |holder: &Node, field: &str, choices: &[&str]| {
        let node = &holder[field];
        if !node.text().is_empty() && is_known(node.text()) && !choices.contains(&node.text()) {
            let message = format!("`{field}` cannot be `{}` here", node.text());
            out.error(object, node, &message, &suggestion(node.text(), choices.iter().copied()));
        }
    };
    one_of(reference, "apiGroup", &[ROLE.group]);
    one_of(reference, "kind", if binding.is_cluster_wide() { &["ClusterRole"] } else { &["Role", "ClusterRole"] });
    for subject in object["subjects"].items() {
        one_of(subject, "kind", &["ServiceAccount", "User", "Group"]);
        one_of(subject, "apiGroup", if subject["kind"].text() == "ServiceAccount" { &[] } else { &[ROLE.group] });
    }
    for (subject, _) in binding.accounts().filter(|(_, namespace)| namespace.is_none() && binding.is_cluster_wide()) {
        out.error(object, subject, "a ClusterRoleBinding must give its account's namespace", "add `namespace`");
    }
}

fn rule(out: &mut Sink<'_>, role: &Object, rule: &Node) {
    let is_empty = |field: &str| rule.get(field).is_none_or(|list| list.is_list() && list.items().is_empty());
    if is_empty("nonResourceURLs") {
        for field in ["apiGroups", "resources"].into_iter().filter(|field| is_empty(field)) {
            out.error(
                role,
                rule,
                &format!("this rule has no `{field}`"),
                &format!("add `{field}`; the core group is `\"\"`"),
            );
        }
    }
    for verb in
        rule["verbs"].items().iter().filter(|it| !VERBS.contains(&it.text()) && !OTHER_VERBS.contains(&it.text()))
    {
        if let Some(help) = did_you_mean(verb.text(), VERBS) {
            out.warning(role, verb, &format!("`{}` is no verb, and grants nothing", verb.text()), &help);
        }
    }
    for group in rule["apiGroups"].items() {
        let versioned = group.text().split_once('/').map(|(name, _)| name);
        let meant = versioned.or(matches!(group.text(), "v1" | "core").then_some(""));
        if let Some(name) = meant.filter(|name| !rule["apiGroups"].strings().any(|it| it == *name)) {
            out.warning(
                role,
                group,
                &format!("`{}` is no API group, and grants nothing", group.text()),
                &format!("write `\"{name}\"`"),
            );
        }
    }
}
