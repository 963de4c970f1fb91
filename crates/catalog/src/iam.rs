//! The IAM documents that an AWS driver's controller needs.

use dunnage_manifest::Node;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::driver::{Values, template};

const POLICY_LANGUAGE: &str = "2012-10-17";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Aws {
    /// The name of the EKS add-on that installs the same driver.
    pub addon: String,
    /// The policy's statements, as a template over `partition` and `kmsKey`.
    policy: Value,
}

impl Aws {
    /// The least-privilege policy. `partition` is `aws`, `aws-cn`, `aws-us-gov` or a variable; `kms_key` is the
    /// ARN of a key of the customer's that volumes are encrypted with.
    pub fn policy(&self, partition: &str, kms_key: Option<&str>) -> Value {
        let mut values = Values::default();
        values.set("partition", partition);
        values.set("kmsKey", kms_key.unwrap_or_default());
        let statements = template::resolve(&Node::from(self.policy.clone()), &values);
        json!({"Version": POLICY_LANGUAGE, "Statement": statements.to_json()})
    }
}

/// Who may assume the driver's role.
#[derive(Clone, Copy, Debug)]
pub enum Trust<'a> {
    /// EKS Pod Identity, where an association names the account.
    PodIdentity,
    /// IAM roles for service accounts.
    Irsa {
        partition: &'a str,
        account_id: &'a str,
        /// The cluster's OIDC issuer, with or without `https://`.
        issuer: &'a str,
        namespace: &'a str,
        service_account: &'a str,
    },
}

impl Trust<'_> {
    pub fn document(self) -> Value {
        let statement = match self {
            Self::PodIdentity => json!({
                "Effect": "Allow",
                "Principal": {"Service": "pods.eks.amazonaws.com"},
                "Action": ["sts:AssumeRole", "sts:TagSession"],
            }),
            Self::Irsa { partition, account_id, issuer, namespace, service_account } => {
                let issuer = issuer.trim_start_matches("https://").trim_end_matches('/');
                json!({
                    "Effect": "Allow",
                    "Principal": {"Federated": format!("arn:{partition}:iam::{account_id}:oidc-provider/{issuer}")},
                    "Action": "sts:AssumeRoleWithWebIdentity",
                    "Condition": {"StringEquals": {
                        format!("{issuer}:aud"): "sts.amazonaws.com",
                        format!("{issuer}:sub"): format!("system:serviceaccount:{namespace}:{service_account}"),
                    }},
                })
            }
        };
        json!({"Version": POLICY_LANGUAGE, "Statement": [statement]})
    }
}
