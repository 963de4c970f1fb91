//! Each target's own flags.

use std::collections::BTreeMap;
use std::path::Path;

use clap::{Args, Subcommand, ValueEnum};
use dunnage_export::{
    CLUSTER_VARIABLE, Export, REGION_VARIABLE, Subject, cluster_api, crossplane, flux, kustomize, payload,
};
use dunnage_manifest::Problems;

use super::Common;

#[derive(Subcommand)]
pub enum Target {
    /// A file for each object, for kustomize, Argo CD or Ansible
    #[command(after_help = "Examples:\n  dunnage export kustomize --out storage")]
    Kustomize(Common),
    /// Flux Kustomizations, for the cluster that runs Flux or a remote one
    #[command(after_help = "Examples:\n  dunnage export flux --out infrastructure/storage\n  \
                            dunnage export flux --remote --cluster-name blue --out clusters/blue/storage")]
    Flux(Flux),
    /// A ClusterResourceSet of one cluster's own
    #[command(after_help = "Examples:\n  dunnage export cluster-api --cluster-name blue --out blue")]
    ClusterApi(ClusterApi),
    /// AWS drivers as EKS add-ons, with their IAM
    #[command(after_help = "Examples:\n  dunnage export crossplane --cluster-name blue --region eu-west-1 --out blue")]
    Crossplane(Crossplane),
    /// A payload with its `omit` and `remove` carried out, for OpenShift's version operator
    #[command(after_help = "Examples:\n  dunnage export payload --addon release --out /var/payload")]
    Payload(Common),
}

#[derive(Args)]
pub struct Flux {
    #[command(flatten)]
    common: Common,
    /// The Flux source that will hold the export
    #[arg(long, value_name = "KIND/NAME", default_value = "GitRepository/flux-system")]
    source: String,
    /// The export's path in that source [default: its path in the Git work tree, or else ./STACK]
    #[arg(long, value_name = "PATH")]
    source_path: Option<String>,
    /// The namespace of the Kustomizations and their source
    #[arg(long, value_name = "NAME", default_value = "flux-system")]
    flux_namespace: String,
    /// Apply to another cluster, through the Secret CLUSTER-kubeconfig
    #[arg(long)]
    remote: bool,
    /// Apply to another cluster, through this Secret
    #[arg(long, value_name = "NAME")]
    kubeconfig_secret: Option<String>,
}

#[derive(Args)]
pub struct ClusterApi {
    #[command(flatten)]
    common: Common,
    /// The Cluster's namespace [default: the one that the file is applied in]
    #[arg(long, value_name = "NAME")]
    cluster_namespace: Option<String>,
}

#[derive(Args)]
pub struct Crossplane {
    #[command(flatten)]
    common: Common,
    /// The ProviderConfig that reaches the cluster's account
    #[arg(long, value_name = "NAME", default_value = "default")]
    provider_config: String,
    /// The cluster's region [default: the driver's `region` setting, or ${AWS_REGION}]
    #[arg(long)]
    region: Option<String>,
    /// The AWS partition [default: the region's]
    #[arg(long)]
    partition: Option<String>,
    /// Who may assume the roles [default: irsa if a driver's `credentials` says so, or else pod-identity]
    #[arg(long, value_enum)]
    trust: Option<Trust>,
    /// For irsa, the AWS account [default: ${AWS_ACCOUNT_ID}]
    #[arg(long, value_name = "ID")]
    account_id: Option<String>,
    /// For irsa, the cluster's OIDC issuer [default: ${OIDC_ISSUER}]
    #[arg(long, value_name = "URL")]
    oidc_issuer: Option<String>,
    /// An add-on's EKS version [default: the driver's, with -eksbuild.1]
    #[arg(long, value_name = "ADDON=VERSION", value_parser = addon_version)]
    addon_version: Vec<(String, String)>,
    /// Also install the agent that Pod Identity needs
    #[arg(long)]
    pod_identity_agent: bool,
}

#[derive(ValueEnum, Clone, Copy, PartialEq, Eq)]
enum Trust {
    PodIdentity,
    Irsa,
}

fn addon_version(text: &str) -> Result<(String, String), &'static str> {
    let (addon, version) = text.split_once('=').ok_or("write it as in aws-ebs=v1.64.0-eksbuild.2")?;
    Ok((addon.to_owned(), version.to_owned()))
}

impl Target {
    pub fn common(&self) -> &Common {
        match self {
            Self::Kustomize(common)
            | Self::Payload(common)
            | Self::Flux(Flux { common, .. })
            | Self::ClusterApi(ClusterApi { common, .. })
            | Self::Crossplane(Crossplane { common, .. }) => common,
        }
    }

    /// The variables that flags give a value.
    pub fn known_values(&self) -> BTreeMap<String, String> {
        let region = if let Self::Crossplane(flags) = self { flags.region.clone() } else { None };
        let given = [(CLUSTER_VARIABLE, self.common().cluster_name.clone()), (REGION_VARIABLE, region)];
        given.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }

    /// `wants_irsa` is what the Stack says, which a flag overrides.
    pub fn export(&self, subject: &Subject<'_>, wants_irsa: bool) -> Result<Export, Problems> {
        match self {
            Self::Kustomize(_) => kustomize::export(subject),
            Self::Flux(flags) => flags.export(subject),
            Self::ClusterApi(flags) => {
                cluster_api::export(subject, cluster_api::Options { namespace: flags.cluster_namespace.as_deref() })
            }
            Self::Crossplane(flags) => flags.export(subject, wants_irsa),
            Self::Payload(_) => payload::export(subject),
        }
    }
}

impl Flux {
    fn export(&self, subject: &Subject<'_>) -> Result<Export, Problems> {
        let path = self.source_path.clone().or_else(|| path_in_work_tree(&self.common.out));
        let options = flux::Options {
            namespace: &self.flux_namespace,
            source: &self.source,
            path: &path.unwrap_or_else(|| format!("./{}", subject.rendered.name)),
            is_remote: self.remote,
            kubeconfig_secret: self.kubeconfig_secret.as_deref(),
        };
        flux::export(subject, options)
    }
}

fn path_in_work_tree(folder: &Path) -> Option<String> {
    let folder = std::path::absolute(folder).ok()?;
    let existing = folder.ancestors().find(|ancestor| ancestor.exists())?;
    let folder = existing.canonicalize().ok()?.join(folder.strip_prefix(existing).ok()?);
    let root = folder.ancestors().find(|ancestor| ancestor.join(".git").exists())?;
    Some(format!("./{}", folder.strip_prefix(root).ok()?.display()))
}

impl Crossplane {
    fn export(&self, subject: &Subject<'_>, wants_irsa: bool) -> Result<Export, Problems> {
        let options = crossplane::Options {
            provider_config: &self.provider_config,
            region: self.region.as_deref(),
            partition: self.partition.as_deref(),
            irsa: self.trust.map_or(wants_irsa || self.oidc_issuer.is_some(), |trust| trust == Trust::Irsa),
            account_id: self.account_id.as_deref(),
            oidc_issuer: self.oidc_issuer.as_deref(),
            addon_versions: self.addon_version.iter().map(|(addon, version)| (&**addon, &**version)).collect(),
            pod_identity_agent: self.pod_identity_agent,
        };
        crossplane::export(subject, &options)
    }
}
