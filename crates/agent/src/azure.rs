//! Merges a Secret's identity into Azure's cloud configuration.

use std::path::{Path, PathBuf};

use clap::Args;
use dunnage_manifest::{Node, Problem, Source, read_as};

use crate::{Error, file};

const CLIENT_ID: &str = "azure_client_id";
const CLIENT_SECRET: &str = "azure_client_secret";
const TENANT_ID: &str = "azure_tenant_id";

/// Every other way to sign in. Left in, one could win over the Secret, or leak the node's own credentials.
const SIGN_IN_KEYS: [&str; 8] = [
    "aadClientSecret",
    "aadClientCertPath",
    "aadClientCertPassword",
    "aadFederatedTokenFile",
    "aadMSIDataPlaneIdentityPath",
    "useFederatedWorkloadIdentityExtension",
    "useManagedIdentityExtension",
    "userAssignedIdentityID",
];

/// Merge the identity in a Secret into Azure's cloud configuration
#[derive(Args, Clone, Debug)]
pub struct Options {
    /// The cloud configuration, as JSON or YAML
    #[arg(long, value_name = "FILE")]
    pub cloud_config: PathBuf,
    /// The mounted Secret, with azure_client_id and either azure_client_secret or azure_tenant_id
    #[arg(long, value_name = "DIR")]
    pub credentials: PathBuf,
    /// Where to write the result
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Use workload identity, with the token that the driver finds here
    #[arg(long, value_name = "FILE")]
    pub federated_token_file: Option<String>,
}

pub fn merge(options: &Options) -> Result<(), Error> {
    let mut config: Node = read_as(&Source::open(&options.cloud_config)?)?;
    if !config.is_map() {
        let message = format!("{} is not Azure's cloud configuration", options.cloud_config.display());
        return Err(Problem::invalid(message)
            .with_help("it should be a JSON object, with keys such as `tenantId`")
            .into());
    }
    let identity = identity(options)?;
    SIGN_IN_KEYS.iter().for_each(|key| remove(&mut config, key));
    for (key, value) in identity {
        remove(&mut config, key);
        config.set(&[key], value);
    }
    file::replace(&options.out, &format!("{}\n", config.to_json()))
}

fn identity(options: &Options) -> Result<Vec<(&'static str, Node)>, Problem> {
    let read = |key| credential(&options.credentials, key);
    let refusal = |fault: String, help: &str| {
        Problem::invalid(format!("the Secret at {} {fault}", options.credentials.display())).with_help(help)
    };
    let client = read(CLIENT_ID)?.ok_or_else(|| refusal(format!("has no `{CLIENT_ID}`"), "add that key"))?;
    let tenant = read(TENANT_ID)?;
    let mut identity = match (read(CLIENT_SECRET)?, &options.federated_token_file) {
        (Some(secret), None) => vec![("aadClientSecret", secret.into())],
        (None, Some(token_file)) if tenant.is_some() => vec![
            ("aadFederatedTokenFile", token_file.as_str().into()),
            ("useFederatedWorkloadIdentityExtension", true.into()),
        ],
        (None, Some(_)) => {
            return Err(refusal(format!("has no `{TENANT_ID}`"), "workload identity needs it"));
        }
        (None, None) => {
            return Err(refusal(
                format!("has no `{CLIENT_SECRET}`"),
                "add it, or set `credentials: workload-identity`",
            ));
        }
        (Some(_), Some(_)) => {
            return Err(refusal(format!("has an `{CLIENT_SECRET}`"), "remove it, or do not use workload identity"));
        }
    };
    identity.extend([("aadClientId", client.into()), ("useManagedIdentityExtension", false.into())]);
    identity.extend(tenant.map(|tenant| ("tenantId", tenant.into())));
    Ok(identity)
}

/// A value without the newline that `echo` and editors add. An empty one counts as absent.
fn credential(folder: &Path, key: &str) -> Result<Option<String>, Problem> {
    let path = folder.join(key);
    match std::fs::read_to_string(&path) {
        Ok(text) => Ok(Some(text.trim().to_owned()).filter(|value| !value.is_empty())),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound && folder.is_dir() => Ok(None),
        Err(error) => Err(Problem::unreadable(path.display(), &error)),
    }
}

/// The driver reads keys in any case, and real files have both `aadClientId` and `aadClientID`.
fn remove(config: &mut Node, key: &str) {
    while let Some(entry) = config.entries().iter().find(|entry| entry.key.eq_ignore_ascii_case(key)) {
        config.remove(&entry.key.clone());
    }
}
