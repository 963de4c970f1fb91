//! Keys, tokens and kubeconfigs. Each cluster has its own, so that none opens another.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use serde_json::{Value, json};

use super::plan::{Cluster, Plan};

/// The user of the controller manager, the scheduler and the kubelets.
pub const SYSTEM_USER: &str = "kubernetes";

/// One cluster's entry in a kubeconfig.
struct Access {
    name: String,
    server: String,
    authority: String,
    token: String,
}

pub fn write(plan: &Plan) -> Result<()> {
    let admins = plan.clusters().map(write_cluster).collect::<Result<Vec<_>>>()?;
    Ok(fs::write(plan.layout.kubeconfig(), kubeconfig(&admins))?)
}

pub fn system_kubeconfig(cluster: Cluster) -> PathBuf {
    cluster.dir().join("system.kubeconfig")
}

/// Returns the administrator's access.
fn write_cluster(cluster: Cluster) -> Result<Access> {
    let authority = BASE64_STANDARD.encode(write_keys(cluster)?);
    let [admin, system] = [(); 2].map(|()| Access {
        name: cluster.name(),
        server: format!("https://{}:443", cluster.address()),
        authority: authority.clone(),
        token: format!("{:032x}", fastrand::u128(..)),
    });
    let line = |access: &Access, user| format!("{},{user},{user},system:masters\n", access.token);
    fs::write(cluster.dir().join("tokens.csv"), line(&admin, "admin") + &line(&system, SYSTEM_USER))?;
    fs::write(system_kubeconfig(cluster), kubeconfig(&[system]))?;
    let own = cluster.plan.layout.cluster_kubeconfig(&cluster.name());
    fs::write(own, kubeconfig(std::slice::from_ref(&admin)))?;
    Ok(admin)
}

/// Returns the authority's certificate.
fn write_keys(cluster: Cluster) -> Result<String> {
    let (authority_key, serving_key) = (KeyPair::generate()?, KeyPair::generate()?);
    let mut authority = CertificateParams::default();
    authority.distinguished_name.push(DnType::CommonName, cluster.name());
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority_pem = authority.self_signed(&authority_key)?.pem();

    // The loopback names let a test put a proxy of its own in front of the API server.
    let names = [&cluster.address(), "kubernetes.default.svc", "localhost", "127.0.0.1"];
    let serving = CertificateParams::new(names.map(String::from))?
        .signed_by(&serving_key, &Issuer::new(authority, authority_key))?;
    let account_key = KeyPair::generate()?;
    for (file, text) in [
        ("ca.crt", authority_pem.clone()),
        ("serving.crt", serving.pem()),
        ("serving.key", serving_key.serialize_pem()),
        ("accounts.key", account_key.serialize_pem()),
        ("accounts.pub", account_key.public_key_pem()),
    ] {
        fs::write(cluster.dir().join(file), text)?;
    }
    Ok(authority_pem)
}

fn kubeconfig(all: &[Access]) -> String {
    let section = |key: &str, body: fn(&Access) -> Value| -> Vec<Value> {
        all.iter().map(|access| json!({"name": access.name, key: body(access)})).collect()
    };
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": section("cluster", |access| {
            json!({"server": access.server, "certificate-authority-data": access.authority})
        }),
        "users": section("user", |access| json!({"token": access.token})),
        "contexts": section("context", |access| json!({"cluster": access.name, "user": access.name})),
        "current-context": all.first().map_or("", |access| &access.name),
    });
    format!("{config:#}\n")
}
