//! The cloud does not accept the driver's ServiceAccount token.

use super::Complaint;
use crate::causes::prelude::*;

const ROLE_ARN: &str = "eks.amazonaws.com/role-arn";

pub fn explain(world: &World, complaint: &Complaint) -> Option<Fault> {
    let is_azure = complaint.text.has_any(&["AADSTS70021", "AADSTS700016"]);
    if !is_azure && !complaint.text.has_any(&["AssumeRoleWithWebIdentity", "WebIdentityErr"]) {
        return None;
    }
    let (id, account) = complaint.identity(world);
    let (driver, arn) = (complaint.driver, account.and_then(|it| it.annotation(ROLE_ARN)));
    let subject = match &id.namespace {
        Some(namespace) => format!("system:serviceaccount:{namespace}:{}", id.name),
        None => "of the controller's ServiceAccount".to_owned(),
    };
    let (message, help) = match arn.filter(|arn| !arn.contains(":role/")) {
        Some(_) => (
            format!("{driver} is told to assume something that is not an IAM role"),
            format!("set {ROLE_ARN} to the role that the policy is attached to, and restart the controller"),
        ),
        None if is_azure => (
            format!("Azure does not trust the ServiceAccount of {driver}"),
            format!("the identity needs a federated credential with this cluster's issuer and the subject {subject}"),
        ),
        None => (
            format!("the IAM role of {driver} does not trust its ServiceAccount"),
            format!(
                "mend the role's trust policy, not its permissions: it must name this cluster's OIDC issuer, region included, and the subject {subject}"
            ),
        ),
    };
    let fault = Fault::new("cloud-trust", LinkKind::Driver, id, message)
        .seen_if(arn.map(|arn| format!("{ROLE_ARN} is {arn}")))
        .help(help)
        .next("kubectl get --raw /.well-known/openid-configuration");
    Some(fault)
}
