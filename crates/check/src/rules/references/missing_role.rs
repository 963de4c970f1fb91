use super::Reference;
use crate::model::{CLUSTER_ROLE, ROLE, Set};
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "missing-role",
    about: "A binding's role is not there, so it grants nothing. That is never an error by itself: \
            `missing-permission` says if something needed is lost.",
    example: "
 apiVersion: rbac.authorization.k8s.io/v1
 kind: ClusterRole
 metadata: {name: provisioner}
 ---
 apiVersion: rbac.authorization.k8s.io/v1
 kind: ClusterRoleBinding
 metadata: {name: provisioner}
-roleRef: {kind: ClusterRole, name: provisoner}
+roleRef: {kind: ClusterRole, name: provisioner}
",
    check,
};

fn check<'a>(set: &Set<'a>, out: &mut Sink<'_>) {
    for binding in &set.rbac().bindings {
        let (kind, namespace, at) = binding.role();
        let (from, name) = (binding.object, at.text());
        let other_kind = if kind == ROLE { CLUSTER_ROLE } else { ROLE };
        let is_mixed_up =
            set.find(kind, None, name).is_none() && set.find(other_kind, binding.namespace, name).is_some();
        let is_built_in = name.starts_with("system:")
            || ["cluster-admin", "admin", "edit", "view", "extension-apiserver-authentication-reader"].contains(&name);
        if is_mixed_up && !is_built_in && set.context.facts.is_offline() {
            let message = format!("`{name}` is a {} in this set, not a {}", other_kind.name, kind.name);
            out.warning(from, &from["roleRef"]["kind"], &message, "make the kinds of the role and of `roleRef` agree");
        } else if !is_built_in {
            Reference { from, at, kind, namespace, name }.follow(set, out, Some(Severity::Note), Severity::Warning);
        }
    }
}
