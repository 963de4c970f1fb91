//! The permissions of a workload's account, as far as a set of objects gives them.

use dunnage_manifest::{Node, ObjectId};
use itertools::iproduct;

use crate::plan::drivers::{Member, account};
use crate::site::Key;

const RBAC: &str = "rbac.authorization.k8s.io";

pub(crate) struct Grant<'a> {
    pub binding: Key,
    pub role: Key,
    /// None if the role is not among the objects.
    rules: Option<&'a [Node]>,
}

pub(crate) fn of<'a>(members: &[Member<'a>], workload: &Member<'_>) -> Vec<Grant<'a>> {
    let (side, account) = (workload.key.0, account(workload.object));
    let is_bound = |binding: &&Member<'_>| {
        binding.object["subjects"].items().iter().any(|subject| {
            subject["kind"].text() == account.kind
                && subject["name"].text() == account.name
                && subject["namespace"].as_str().or(binding.object.namespace()) == account.namespace.as_deref()
        })
    };
    let bindings = members.iter().filter(|it| it.key.0 == side && it.key.1.group == RBAC).filter(is_bound);
    let grant = |binding: &Member<'a>| {
        let (kind, name) = (binding.object["roleRef"]["kind"].text(), binding.object["roleRef"]["name"].text());
        let namespace = binding.object.namespace().filter(|_| kind == "Role");
        let role = (side, ObjectId::new(RBAC, kind, namespace, name));
        let rules = members.iter().find(|it| *it.key == role).map(|it| it.object["rules"].items());
        Grant { binding: binding.key.clone(), role, rules }
    };
    bindings.map(grant).collect()
}

impl Grant<'_> {
    /// Whether `others` give all that this does.
    pub fn is_covered_by(&self, others: &[&Grant<'_>]) -> bool {
        let namespace = &self.binding.1.namespace;
        let reaches =
            |other: &&&Grant<'_>| other.binding.1.namespace.is_none() || other.binding.1.namespace == *namespace;
        let Some(rules) = self.rules else {
            return others.iter().filter(reaches).any(|other| other.role == self.role);
        };
        let given: Vec<&Node> = others.iter().filter(reaches).filter_map(|it| it.rules).flatten().collect();
        rules.iter().all(|rule| {
            let list = |key: &str| rule[key].strings().collect::<Vec<_>>();
            iproduct!(list("apiGroups"), list("resources"), list("verbs")).all(|(group, resource, verb)| {
                given.iter().any(|other| {
                    let has = |key: &str, word: &str| other[key].strings().any(|it| it == word || it == "*");
                    let names = &other["resourceNames"];
                    let is_as_wide = names.items().is_empty() || *names == rule["resourceNames"];
                    has("apiGroups", group) && has("resources", resource) && has("verbs", verb) && is_as_wide
                })
            })
        })
    }
}
