//! Keeps a token of a guest cluster's ServiceAccount in a file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Args;
use dunnage_cluster::{Cluster, Target};
use dunnage_manifest::Problem;
use k8s_openapi::api::authentication::v1::{TokenRequest, TokenRequestSpec};
use k8s_openapi::api::core::v1::ServiceAccount;
use kube::Api;
use kube::api::PostParams;
use kube::config::Kubeconfig;
use serde_json::json;

use crate::{Error, file, guest};

const PAUSE: Duration = Duration::from_secs(2);
/// The API server refuses to issue a token for less.
const SHORTEST_LIFETIME: Duration = Duration::from_secs(600);
/// The part of its life after which the kubelet, too, replaces a token.
const RENEWAL_POINT: f64 = 0.8;

/// Write a ServiceAccount's token to a file, and keep renewing it
#[derive(Args, Clone, Debug)]
pub struct Options {
    /// The account. It is waited for, never created
    #[arg(long, value_name = "NAME")]
    pub service_account: String,
    /// Who the token is for [default: the API server]
    #[arg(long)]
    pub audience: Vec<String>,
    /// Where to keep the token
    #[arg(long, value_name = "FILE")]
    pub token_file: PathBuf,
    /// Also write a kubeconfig for the same cluster, whose only credential is the token file
    #[arg(long, value_name = "FILE")]
    pub write_kubeconfig: Option<PathBuf>,
    /// Write one token and exit, as an init container
    #[arg(long)]
    pub once: bool,
    /// How long each token should last; at least 10m
    #[arg(long, default_value = "1h", value_parser = lifetime, value_name = "DURATION")]
    pub lifetime: Duration,
    /// Renew at least this often, since a token also ends when its account is recreated
    #[arg(long, default_value = "10m", value_parser = humantime::parse_duration, value_name = "DURATION")]
    pub renew_every: Duration,
    /// Fail after trying for this long, so that the pod shows the reason
    #[arg(long, default_value = "10m", value_parser = humantime::parse_duration, value_name = "DURATION")]
    pub timeout: Duration,
}

fn lifetime(text: &str) -> Result<Duration, String> {
    let lifetime = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    Some(lifetime).filter(|lifetime| *lifetime >= SHORTEST_LIFETIME).ok_or("the shortest is 10m".to_owned())
}

/// Returns only on failure, or with `once`. A failed renewal leaves the last token in place.
pub async fn keep(target: &Target, options: &Options) -> Result<(), Error> {
    loop {
        let minted = guest::persist(target, PAUSE, options.timeout, async |cluster| mint(cluster, options).await);
        let (token, lifetime) = minted.await?;
        file::replace(&options.token_file, &token)?;
        if let Some(path) = &options.write_kubeconfig {
            file::replace(path, &narrow_kubeconfig(target, &options.token_file)?)?;
        }
        let pause = renewal_after(lifetime, options.renew_every);
        tracing::info!(
            "wrote a token of {} that lasts {}",
            options.service_account,
            humantime::format_duration(lifetime)
        );
        if options.once {
            return Ok(());
        }
        tokio::time::sleep(pause).await;
    }
}

fn renewal_after(lifetime: Duration, at_most: Duration) -> Duration {
    lifetime.mul_f64(RENEWAL_POINT).min(at_most).max(Duration::from_secs(1))
}

/// The token, and the lifetime that the server gave it, which may be shorter than was asked for.
async fn mint(cluster: &Cluster, options: &Options) -> Result<(String, Duration), Error> {
    let spec = TokenRequestSpec {
        audiences: options.audience.clone(),
        expiration_seconds: options.lifetime.as_secs().try_into().ok(),
        bound_object_ref: None,
    };
    let accounts = Api::<ServiceAccount>::namespaced(cluster.client(), cluster.namespace());
    let request = TokenRequest { spec, ..TokenRequest::default() };
    let answer = accounts.create_token_request(&options.service_account, &PostParams::default(), &request).await;
    let answer = answer.map_err(|error| cluster.error(&error))?;
    let status = answer.status.ok_or_else(|| Error::Unavailable(format!("{cluster} gave no token")))?;
    // Both times are the server's, so this pod's clock does not matter.
    let issued = answer.metadata.creation_timestamp;
    let granted = issued.map(|issued| status.expiration_timestamp.0.duration_since(issued.0).unsigned_abs());
    Ok((status.token, granted.unwrap_or(SHORTEST_LIFETIME)))
}

/// The target's server and authority, and nothing of its user.
fn narrow_kubeconfig(target: &Target, token_file: &Path) -> Result<String, Problem> {
    let admin = target.kubeconfig.as_ref().map_or_else(Kubeconfig::read, Kubeconfig::read_from);
    let admin = admin.map_err(|_| Problem::invalid("`--write-kubeconfig` needs a readable `--kubeconfig`"))?;
    let wanted = target.context.as_ref().or(admin.current_context.as_ref());
    let context =
        admin.contexts.iter().find(|context| Some(&context.name) == wanted).and_then(|named| named.context.as_ref());
    let named = admin.clusters.iter().find(|cluster| Some(&cluster.name) == context.map(|context| &context.cluster));
    let mut cluster = named
        .and_then(|named| named.cluster.clone())
        .ok_or_else(|| Problem::invalid("the kubeconfig names no cluster"))?;
    // The containers that get this file cannot see the folder of the admin's.
    if let Some(path) = cluster.certificate_authority.take().filter(|_| cluster.certificate_authority_data.is_none()) {
        let pem = std::fs::read(&path).map_err(|error| Problem::unreadable(&path, &error))?;
        cluster.certificate_authority_data = Some(BASE64_STANDARD.encode(pem));
    }
    let token_file =
        std::path::absolute(token_file).map_err(|error| Problem::unreadable(token_file.display(), &error))?;
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "guest", "cluster": cluster}],
        "users": [{"name": "guest", "user": {"tokenFile": token_file.to_string_lossy()}}],
        "contexts": [{"name": "guest", "context": {"cluster": "guest", "user": "guest", "namespace": target.namespace}}],
        "current-context": "guest",
    });
    Ok(format!("{config:#}\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_renewed_with_a_fifth_of_its_life_left_or_sooner() {
        let minutes = Duration::from_mins;
        assert_eq!(renewal_after(minutes(10), minutes(10)), minutes(8));
        assert_eq!(renewal_after(minutes(60), minutes(10)), minutes(10));
        assert_eq!(renewal_after(Duration::ZERO, minutes(10)), Duration::from_secs(1));
    }
}
