//! Who installed a live object, from the marks that each tool leaves.

use std::fmt;

use dunnage_cluster::STACK_LABEL;
use dunnage_manifest::Object;

use super::managers;

const HELM_RELEASE: &str = "meta.helm.sh/release-name";
const HELM_NAMESPACE: &str = "meta.helm.sh/release-namespace";
const MANAGED_BY: &str = "app.kubernetes.io/managed-by";

/// The beginnings of the labels and annotations by which tools know their objects.
const MARKS: [&str; 11] = [
    "addonmanager.kubernetes.io/",
    MANAGED_BY,
    "argocd.argoproj.io/",
    "helm.sh/chart",
    "helm.toolkit.fluxcd.io/name",
    "kapp.k14s.io/",
    "kubectl.kubernetes.io/last-applied-configuration",
    "kustomize.toolkit.fluxcd.io/name",
    "meta.helm.sh/",
    "objectset.rio.cattle.io/",
    "operator.openshift.io/spec-hash",
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Named {
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Owner {
    Stack(String),
    /// A stack had it, and let it go.
    Nobody,
    Helm(Named),
    Kustomization(Named),
    HelmRelease(Named),
    ArgoCd,
    EksAddon,
    Aks,
    OpenShift,
    K3s(String),
    /// The kind and name of the object that controls it.
    Controller(String),
    /// A field manager, such as kubectl, that comes back only when someone runs it.
    Tool(String),
}

impl Owner {
    pub fn of(object: &Object) -> Self {
        if let Some(stack) = object.label(STACK_LABEL) {
            return Self::Stack(stack.to_owned());
        }
        let tool = || match managers::names(object).next() {
            _ if managers::ours(object).is_some() => Self::Nobody,
            Some(manager) if manager.starts_with("kubectl") => Self::Tool("kubectl".into()),
            manager => Self::Tool(manager.unwrap_or("an unknown tool").into()),
        };
        Self::reconciler(object).or_else(|| helm_release(object).map(Self::Helm)).unwrap_or_else(tool)
    }

    fn reconciler(object: &Object) -> Option<Self> {
        let flux = |group: &str| {
            let label = |key| Some(object.label(&format!("{group}.toolkit.fluxcd.io/{key}"))?.into());
            Some(Named { namespace: label("namespace")?, name: label("name")? })
        };
        let is_managed_by = |name| managers::names(object).any(|manager| manager.starts_with(name));
        let references = object["metadata"]["ownerReferences"].items();
        let controller = references.iter().find(|it| it["controller"].as_bool() == Some(true));
        let is_aks = object.label("addonmanager.kubernetes.io/mode") == Some("Reconcile")
            || object.label("kubernetes.azure.com/managedby") == Some("aks");
        let is_argo = is_managed_by("argocd")
            || object.annotation("argocd.argoproj.io/tracking-id").is_some()
            || object.label("argocd.argoproj.io/instance").is_some();
        let is_eks = managers::names(object).any(|manager| manager == "eks") || object.label(MANAGED_BY) == Some("EKS");
        let is_openshift =
            is_managed_by("cluster-version-operator") || object.annotation("operator.openshift.io/spec-hash").is_some();
        [
            flux("helm").map(Self::HelmRelease),
            flux("kustomize").map(Self::Kustomization),
            is_argo.then_some(Self::ArgoCd),
            is_eks.then_some(Self::EksAddon),
            is_aks.then_some(Self::Aks),
            is_openshift.then_some(Self::OpenShift),
            object.annotation("objectset.rio.cattle.io/owner-name").map(|it| Self::K3s(it.into())),
            controller.map(|it| Self::Controller(format!("{} {}", it["kind"].text(), it["name"].text()))),
        ]
        .into_iter()
        .flatten()
        .next()
    }

    /// It writes only when a person tells it to.
    pub fn is_passive(&self) -> bool {
        matches!(self, Self::Nobody | Self::Tool(_) | Self::Helm(_) | Self::Stack(_))
    }
}

pub(crate) fn helm_release(object: &Object) -> Option<Named> {
    let annotation = |key| Some(object.annotation(key)?.to_owned());
    Some(Named { namespace: annotation(HELM_NAMESPACE)?, name: annotation(HELM_RELEASE)? })
}

pub(crate) fn is_mark(key: &str) -> bool {
    MARKS.iter().any(|mark| key.starts_with(mark))
}

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stack(name) => write!(f, "stack `{name}`"),
            Self::Nobody => f.write_str("nobody"),
            Self::Helm(release) => write!(f, "Helm release {release}"),
            Self::Kustomization(name) => write!(f, "Flux Kustomization {name}"),
            Self::HelmRelease(name) => write!(f, "Flux HelmRelease {name}"),
            Self::ArgoCd => f.write_str("Argo CD"),
            Self::EksAddon => f.write_str("an EKS add-on"),
            Self::Aks => f.write_str("AKS"),
            Self::OpenShift => f.write_str("OpenShift"),
            Self::K3s(name) => write!(f, "k3s add-on {name}"),
            Self::Controller(name) | Self::Tool(name) => f.write_str(name),
        }
    }
}
