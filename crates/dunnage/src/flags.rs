//! The flags that several commands share.

use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use clap::{Args, ValueEnum};
use dunnage_cluster::{Cluster, Target};
use dunnage_manifest::variables::{parse_assignment, read_values};
use dunnage_manifest::{Dialect, Source, Variables};
use dunnage_stack::Given;

/// Which cluster, as in kubectl.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterFlags {
    /// The kubeconfig file, in place of KUBECONFIG or ~/.kube/config
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig context, in place of the current one
    #[arg(long, global = true, value_name = "NAME")]
    pub context: Option<String>,
    /// The namespace, where none is named
    #[arg(short, long, global = true, value_name = "NAME")]
    pub namespace: Option<String>,
}

impl ClusterFlags {
    pub async fn connect(&self) -> Result<Cluster, dunnage_cluster::Error> {
        Cluster::connect(&self.target()).await
    }

    pub fn target(&self) -> Target {
        let Self { kubeconfig, context, namespace } = self.clone();
        Target { kubeconfig, context, namespace }
    }
}

#[derive(Args, Clone, Debug)]
pub struct VariableFlags {
    /// Fill ${NAME} with VALUE
    #[arg(long = "var", value_name = "NAME=VALUE")]
    assignments: Vec<String>,
    /// Read values from NAME=VALUE lines, or from a YAML mapping
    #[arg(long = "var-file", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Fill variables exactly as `flux` or `clusterctl` would
    #[arg(long, value_name = "TOOL")]
    dialect: Option<Dialect>,
}

impl VariableFlags {
    /// Later files override earlier ones, and `--var` overrides them all.
    pub fn read(&self) -> anyhow::Result<Variables> {
        let mut variables = Variables { dialect: self.dialect, ..Variables::default() };
        for file in &self.files {
            let values = read_values(&Source::open(file)?)?;
            // With no values at all, every `${…}` would silently stay as it is.
            ensure!(!values.is_empty(), "{} holds no values; check the command that wrote it", file.display());
            variables.values.extend(values);
        }
        // Parsed here because clap's errors repeat the argument, which may be a secret.
        for assignment in &self.assignments {
            let (name, value) = parse_assignment(assignment).map_err(|reason| anyhow!("bad `--var`: {reason}"))?;
            variables.values.insert(name, value);
        }
        Ok(variables)
    }
}

/// What to work on.
#[derive(Args, Clone, Debug)]
pub struct StackFlags {
    /// A Stack, manifests, a folder, a kustomization or `-` [default: dunnage.yaml]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The stack's name [default: the Stack's own, or the first path's]
    #[arg(long)]
    pub name: Option<String>,
    #[command(flatten)]
    pub variables: VariableFlags,
}

impl StackFlags {
    pub fn read(&self) -> anyhow::Result<(Given, Variables)> {
        let variables = self.variables.read()?;
        Ok((dunnage_stack::read_paths(&self.paths, self.name.as_deref(), &variables)?, variables))
    }
}

#[derive(ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Args, Clone, Copy, Debug)]
pub struct FormatFlag {
    /// Print the result for people, or as data
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

/// Dunnage's own image, for a Stack that names none. A release build has its own image's digest.
pub fn default_image() -> Option<String> {
    let given = std::env::var("DUNNAGE_IMAGE").ok().filter(|image| !image.is_empty());
    given.or(option_env!("DUNNAGE_DEFAULT_IMAGE").map(str::to_owned))
}
