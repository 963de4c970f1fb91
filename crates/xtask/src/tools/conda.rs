//! Kubernetes, etcd and the tools that Dunnage works with, from conda-forge.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, bail, ensure};

use crate::process::{Run, require};

/// The oldest Kubernetes that Dunnage is tested on.
const OLDEST_KUBERNETES: &str = "1.31.4";
const NEWEST_KUBERNETES: &str = "1.34.3";
const ETCD: &str = "3.4.16";

/// The folder that holds Kubernetes' programs. `version` is exact, `oldest` or `newest`.
pub fn kubernetes(version: &str) -> Result<PathBuf> {
    let version = match version {
        "oldest" => OLDEST_KUBERNETES,
        "newest" => NEWEST_KUBERNETES,
        exact => exact,
    };
    let numbers: Option<Vec<u16>> = version.split('.').map(|part| part.parse().ok()).collect();
    ensure!(
        numbers.is_some_and(|numbers| numbers.len() == 3),
        "{version:?} is no Kubernetes version; use `oldest`, `newest` or one like {NEWEST_KUBERNETES}"
    );
    install("kubernetes", version, &["kubernetes-server", "kubernetes-node", "kubernetes-client"])
}

pub fn etcd() -> Result<PathBuf> {
    install("etcd", ETCD, &["etcd"])
}

/// The folder that holds one of the tools whose files Dunnage reads or writes.
pub fn tool(name: &str) -> Result<PathBuf> {
    match name {
        "flux" => install(name, "2.8.8", &["flux"]),
        "helm" => install(name, "4.2.0", &["kubernetes-helm"]),
        "kustomize" => install(name, "5.8.1", &["kustomize"]),
        _ => bail!("there is no tool {name}; choose from flux, helm, kustomize"),
    }
}

fn install(name: &str, version: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = super::cached(&format!("{name}-{version}"), |folder| {
        require("micromamba", "install it from the mamba project, to fetch Kubernetes and etcd")?;
        let downloads = tempfile::tempdir_in(folder)?;
        Command::new("micromamba")
            .args(["create", "--yes", "--quiet", "--override-channels", "--channel=conda-forge"])
            .arg("--prefix")
            .arg(folder.join("env"))
            .args(packages.iter().map(|package| format!("{package}=={version}")))
            // Keeps micromamba out of the home folder.
            .env("MAMBA_ROOT_PREFIX", downloads.path())
            .env("MAMBA_REGISTER_ENVS", "false")
            .env("XDG_CACHE_HOME", downloads.path())
            .read()
            .map(drop)
    })?;
    Ok(folder.join("env/bin"))
}
