use std::collections::{HashMap, HashSet};

use dunnage_manifest::{Existence, Node, closest};

use crate::Rule;
use crate::model::{ACCOUNT, Binding, Set};
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "binding-subject",
    about: "A binding names a ServiceAccount that is not there, while the set has one of that name in \
            another namespace, or one of nearly that name. This is what moving a driver to its own \
            namespace leaves behind.",
    example: "
 apiVersion: v1
 kind: ServiceAccount
 metadata: {name: provisioner, namespace: storage}
 ---
 apiVersion: rbac.authorization.k8s.io/v1
 kind: ClusterRoleBinding
 metadata: {name: provisioner}
 roleRef: {kind: ClusterRole, name: view}
 subjects:
-  - {kind: ServiceAccount, name: provisioner, namespace: default}
+  - {kind: ServiceAccount, name: provisioner, namespace: storage}
",
    check,
};

fn check<'a>(set: &Set<'a>, out: &mut Sink<'_>) {
    let in_use: HashSet<_> = set.workloads.iter().map(|it| (it.namespace, it.account().0)).collect();
    let mut assumed: HashMap<&str, &str> = HashMap::new();
    for &binding in &set.rbac().bindings {
        for (subject, namespace) in
            binding.accounts().filter(|(subject, at)| !in_use.contains(&(*at, subject["name"].text())))
        {
            let name = subject["name"].text();
            match (set.find(ACCOUNT, namespace, name), namespace) {
                (None, _) if name != "default" && !set.may_hide(ACCOUNT, name) => {
                    stray(set, out, binding, subject, namespace)
                }
                // An account without a namespace goes wherever it is applied, but to one place only.
                (Some(account), Some(namespace)) if set.namespace(account).is_none() => {
                    let earlier = *assumed.entry(name).or_insert(namespace);
                    if !crate::model::may_coincide(Some(earlier), Some(namespace)) {
                        let message = format!("bindings look for `{name}` both in `{earlier}` and in `{namespace}`");
                        out.warning(
                            binding.object,
                            &subject["namespace"],
                            &message,
                            "name the namespace that the set is applied to",
                        );
                    }
                }
                _ => {}
            }
        }
    }
}

fn stray<'a>(set: &Set<'a>, out: &mut Sink<'_>, binding: Binding<'a>, subject: &Node, namespace: Option<&str>) {
    let name = subject["name"].text();
    let names = |account: &str, home: Option<&str>| {
        binding.accounts().any(|(it, at)| it["name"].text() == account && at == home)
    };
    if let Some(home) = set.find(ACCOUNT, None, name).map(|account| set.namespace(account)) {
        if !names(name, home) {
            let (named, home) = (namespace.unwrap_or_default(), home.unwrap_or_default());
            let message = format!("this binding names `{name}` in `{named}`, but that account lives in `{home}`");
            out.warning(
                binding.object,
                subject.get("namespace").unwrap_or(subject),
                &message,
                &format!("write `namespace: {home}`"),
            );
        }
    } else if let Some(near) = closest(name, set.names(ACCOUNT)).filter(|near| !names(near, namespace))
        && !matches!(set.resolve(ACCOUNT, namespace, name), Existence::Present(_))
    {
        let message = format!("this binding names the account `{name}`, which is not in this set");
        out.warning(binding.object, &subject["name"], &message, &format!("did you mean `{near}`?"));
    }
}
