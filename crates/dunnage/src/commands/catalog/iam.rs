//! `dunnage catalog DRIVER --iam`

use dunnage_catalog::Driver;
use dunnage_catalog::driver::Component;
use dunnage_catalog::iam::Trust;
use dunnage_manifest::Problem;
use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

#[derive(clap::Args)]
#[command(next_help_heading = "AWS")]
pub struct IamFlags {
    /// Print the IAM policy that the driver needs, and the trust for Pod Identity and for IRSA, as JSON
    #[arg(long, requires = "driver")]
    pub iam: bool,
    /// The AWS partition, such as aws-cn or aws-us-gov
    #[arg(long, requires = "iam", default_value = "aws")]
    partition: String,
    /// The ARN of a key of yours that volumes are encrypted with
    #[arg(long, requires = "iam", value_name = "ARN")]
    kms_key: Option<String>,
    /// For IRSA: the AWS account
    #[arg(long, requires = "iam", value_name = "ID", default_value = "${AWS_ACCOUNT_ID}")]
    account_id: String,
    /// For IRSA: the cluster's OIDC issuer
    #[arg(long, requires = "iam", value_name = "URL", default_value = "${OIDC_ISSUER}")]
    oidc_issuer: String,
    /// The controller's ServiceAccount, if the Stack renames it
    #[arg(long, requires = "iam", value_name = "NAME")]
    service_account: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Documents {
    /// The account to make a Pod Identity association for.
    namespace: String,
    service_account: String,
    policy: Value,
    trust: Trusts,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Trusts {
    pod_identity: Value,
    irsa: Value,
}

impl IamFlags {
    pub fn documents(&self, driver: &Driver, namespace: Option<&str>) -> Result<Documents, Problem> {
        let aws = driver.aws.as_ref().ok_or_else(|| {
            let others = Driver::all().filter(|other| other.aws.is_some()).map(|other| &other.name).join(", ");
            Problem::invalid(format!("`{}` needs no IAM role", driver.name))
                .with_help(format!("`--iam` is for {others}"))
        })?;
        let namespace = namespace.unwrap_or(&driver.namespace).to_owned();
        let service_account =
            self.service_account.clone().unwrap_or_else(|| driver.usual_account(Component::Controller));
        let irsa = Trust::Irsa {
            partition: &self.partition,
            account_id: &self.account_id,
            issuer: &self.oidc_issuer,
            namespace: &namespace,
            service_account: &service_account,
        };
        let trust = Trusts { pod_identity: Trust::PodIdentity.document(), irsa: irsa.document() };
        Ok(Documents {
            policy: aws.policy(&self.partition, self.kms_key.as_deref()),
            trust,
            namespace,
            service_account,
        })
    }
}
