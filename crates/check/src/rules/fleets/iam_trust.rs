use dunnage_manifest::{Node, Object};
use itertools::Itertools;

use super::crossplane;
use crate::model::{Set, cite, is_known};
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "iam-trust",
    about: "Crossplane gives a driver an IAM role whose trust policy does not let it in. An add-on's \
            `serviceAccountRoleArn` needs web-identity trust for the driver's account. A Pod Identity \
            association needs `pods.eks.amazonaws.com`, with `sts:AssumeRole` and `sts:TagSession`.",
    example: r#"
 apiVersion: iam.aws.upbound.io/v1beta1
 kind: Role
 metadata: {name: ebs}
 spec:
   forProvider:
     assumeRolePolicy: |
       {"Statement": [{
         "Effect": "Allow",
-        "Principal": {"Service": "eks.amazonaws.com"},
+        "Principal": {"Service": "pods.eks.amazonaws.com"},
         "Action": ["sts:AssumeRole", "sts:TagSession"]
       }]}
 ---
 apiVersion: eks.aws.upbound.io/v1beta1
 kind: PodIdentityAssociation
 metadata: {name: ebs}
 spec:
   forProvider:
     roleArnRef: {name: ebs}
"#,
    check,
};

const POD_IDENTITY: &str = "pods.eks.amazonaws.com";
const WEB_IDENTITY: &str = "sts:AssumeRoleWithWebIdentity";

/// The account that each EKS add-on's controller runs as, in `kube-system`.
const ACCOUNTS: [(&str, &str); 2] =
    [("aws-ebs-csi-driver", "ebs-csi-controller-sa"), ("aws-efs-csi-driver", "efs-csi-controller-sa")];

fn check<'a>(set: &Set<'a>, out: &mut Sink<'_>) {
    for &object in set.objects.iter().filter(|object| object.group().starts_with("eks.aws.")) {
        let (field, fault): (_, fn(&Object, &[&Node]) -> _) = match object.kind() {
            "Addon" => ("serviceAccountRoleArn", web_identity_fault),
            "PodIdentityAssociation" => ("roleArn", pod_identity_fault),
            _ => continue,
        };
        let Some((entry, roles)) = crossplane::resolve(set, object, field) else { continue };
        for role in &roles {
            let text = role["spec"]["forProvider"]["assumeRolePolicy"].text();
            let Ok(policy) = serde_json::from_str::<serde_json::Value>(text).map(Node::from) else {
                continue;
            };
            let allowing = each(&policy["Statement"]).iter().filter(|it| it["Effect"].text() == "Allow").collect_vec();
            if let Some(needed) = fault(object, &allowing) {
                let message =
                    format!("the role `{}` trusts {}, so the driver cannot assume it", role.name(), trusted(&allowing));
                let help = format!("in place of {}, use a role that trusts {needed}", cite(role));
                out.add(Severity::error_if(roles.len() == 1), object, entry, &message, &help);
            }
        }
    }
}

/// What the role should trust, unless it does.
fn pod_identity_fault(_: &Object, statements: &[&Node]) -> Option<String> {
    let is_for_pods = |it: &&&Node| it["Principal"].text() == "*" || lists(&it["Principal"]["Service"], POD_IDENTITY);
    let allows = |action| statements.iter().filter(is_for_pods).any(|it| lists(&it["Action"], action));
    (!allows("sts:AssumeRole") || !allows("sts:TagSession"))
        .then(|| format!("`{POD_IDENTITY}` for `sts:AssumeRole` and `sts:TagSession`"))
}

fn web_identity_fault(addon: &Object, statements: &[&Node]) -> Option<String> {
    let name = addon["spec"]["forProvider"]["addonName"].text();
    let account = ACCOUNTS.iter().find(|(known, _)| *known == name).map(|(_, account)| *account);
    let subject = format!("system:serviceaccount:kube-system:{}", account.unwrap_or("ACCOUNT"));
    let admits = |statement: &&Node| {
        let conditions = statement["Condition"].entries().iter().filter(|it| !it.key.contains("Not"));
        let mut subjects = conditions.flat_map(|it| it.value.entries()).filter(|it| it.key.ends_with(":sub"));
        statement["Principal"].get("Federated").is_some()
            && lists(&statement["Action"], WEB_IDENTITY)
            && (account.is_none() || subjects.all(|it| lists(&it.value, &subject)))
    };
    (!statements.iter().any(admits)).then(|| {
        format!("the cluster's OIDC provider for `{WEB_IDENTITY}` by `{subject}`; or drop this field for a PodIdentityAssociation")
    })
}

fn trusted(statements: &[&Node]) -> String {
    let principals = statements.iter().flat_map(|it| it["Principal"].entries()).flat_map(|it| each(&it.value));
    let names = principals.map(|it| format!("`{}`", it.text())).unique().join(" and ");
    let is_limited = names.contains(POD_IDENTITY) || names.contains("oidc");
    if names.is_empty() {
        "nobody".to_owned()
    } else if is_limited {
        format!("{names} on other terms")
    } else {
        names
    }
}

/// IAM takes one value wherever it takes a list.
fn each(node: &Node) -> &[Node] {
    if node.is_list() { node.items() } else { std::slice::from_ref(node) }
}

/// Patterns are compared up to their first wildcard.
fn lists(node: &Node, wanted: &str) -> bool {
    each(node).iter().map(Node::text).any(|it| {
        !is_known(it)
            || it.eq_ignore_ascii_case(wanted)
            || it.split_once(['*', '?']).is_some_and(|(start, _)| wanted.starts_with(start))
    })
}
