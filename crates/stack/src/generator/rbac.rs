//! A workload's account, and roles that grant what its containers need and no more.

use std::collections::{BTreeMap, BTreeSet};

use dunnage_catalog::program::{Permission, Resource, Scope, Verb};
use dunnage_manifest::Object;
use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding, PolicyRule, Role, RoleBinding, RoleRef, Subject};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::Side;
use super::meta::{metadata, object, some, text};
use super::workload::Workload;

/// The verbs on each resource, or on some of its objects by name.
type Grants<'a> = BTreeMap<(&'a Resource, &'a [String]), BTreeSet<Verb>>;

impl Workload<'_> {
    /// The account that the guest, or the only cluster, knows the workload by.
    pub fn account_object(&self) -> Object {
        let metadata = metadata(&self.account, Some(&self.context.namespace), self.labels());
        let annotations = some(self.pod.account_annotations.clone());
        object(&ServiceAccount { metadata: ObjectMeta { annotations, ..metadata }, ..Default::default() })
    }

    pub fn roles(&self, permissions: &[&Permission]) -> Vec<Object> {
        let cluster = grants(permissions.iter().filter(|permission| permission.scope == Scope::Cluster));
        let mut local = grants(permissions.iter().filter(|permission| permission.scope != Scope::Cluster));
        for (key, verbs) in &mut local {
            verbs.retain(|verb| !cluster.get(key).is_some_and(|everywhere| everywhere.contains(verb)));
        }
        let mut local = rules(&local);
        if self.context.openshift && self.side == Side::Guest {
            local.push(PolicyRule {
                api_groups: Some(vec!["security.openshift.io".into()]),
                resources: Some(vec!["securitycontextconstraints".into()]),
                resource_names: Some(vec![self.level().constraints().into()]),
                verbs: vec!["use".into()],
                non_resource_urls: None,
            });
        }
        let cluster = some(rules(&cluster)).map(|rules| self.cluster_role(rules));
        cluster.into_iter().chain(some(local).map(|rules| self.role(rules))).flatten().collect()
    }

    fn cluster_role(&self, rules: Vec<PolicyRule>) -> [Object; 2] {
        let metadata = metadata(&self.role_name(), None, self.labels());
        let role = ClusterRole { metadata: metadata.clone(), rules: Some(rules), aggregation_rule: None };
        let binding =
            ClusterRoleBinding { metadata, role_ref: self.role_ref("ClusterRole"), subjects: self.subjects() };
        [object(&role), object(&binding)]
    }

    fn role(&self, rules: Vec<PolicyRule>) -> [Object; 2] {
        let metadata = metadata(&self.role_name(), Some(&self.context.namespace), self.labels());
        let role = Role { metadata: metadata.clone(), rules: Some(rules) };
        [object(&role), object(&RoleBinding { metadata, role_ref: self.role_ref("Role"), subjects: self.subjects() })]
    }

    /// By add-on, so that two copies of a driver do not share a ClusterRoleBinding.
    fn role_name(&self) -> String {
        format!("dunnage-{}-{}", self.context.name, self.component.as_str())
    }

    fn role_ref(&self, kind: &str) -> RoleRef {
        RoleRef { api_group: "rbac.authorization.k8s.io".into(), kind: kind.into(), name: self.role_name() }
    }

    fn subjects(&self) -> Option<Vec<Subject>> {
        let namespace = text(&self.context.namespace);
        Some(vec![Subject { kind: "ServiceAccount".into(), name: self.account.clone(), namespace, api_group: None }])
    }
}

fn grants<'a>(permissions: impl Iterator<Item = &'a &'a Permission>) -> Grants<'a> {
    let mut grants = Grants::new();
    for permission in permissions {
        let verbs = grants.entry((&permission.resource, &permission.names)).or_default();
        verbs.extend(&permission.verbs);
        // Whoever may list can read every object already, and client libraries fall back on `get`.
        verbs.extend(permission.verbs.contains(&Verb::List).then_some(Verb::Get));
    }
    grants
}

fn rules(grants: &Grants) -> Vec<PolicyRule> {
    let granted = grants.iter().filter(|(_, verbs)| !verbs.is_empty());
    granted
        .map(|((resource, names), verbs)| PolicyRule {
            api_groups: Some(vec![resource.group.clone()]),
            resources: Some(vec![resource.name.clone()]),
            resource_names: some(names.to_vec()),
            verbs: verbs.iter().map(|verb| verb.as_str().to_owned()).collect(),
            non_resource_urls: None,
        })
        .collect()
}
