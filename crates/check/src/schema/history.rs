//! When built-in APIs came and went, after Kubernetes' deprecation guide.

use dunnage_manifest::{KubernetesVersion, Object};

pub struct Retirement {
    api_version: &'static str,
    /// Empty for all of the version's kinds.
    kinds: &'static [&'static str],
    pub deprecated: KubernetesVersion,
    pub removed: Option<KubernetesVersion>,
    /// An API version, or else advice.
    pub instead: &'static str,
}

const fn retired(
    api_version: &'static str,
    kinds: &'static [&'static str],
    (deprecated, removed): (u16, u16),
    instead: &'static str,
) -> Retirement {
    let (deprecated, removed) = (KubernetesVersion::v1(deprecated), Some(KubernetesVersion::v1(removed)));
    Retirement { api_version, kinds, deprecated, removed, instead }
}

const POD_SECURITY: &str = "the namespace label pod-security.kubernetes.io/enforce";
const FLOW_CONTROL: &str = "flowcontrol.apiserver.k8s.io/v1";

/// The first that matches counts.
const RETIREMENTS: &[Retirement] = &[
    retired(
        "admissionregistration.k8s.io/v1beta1",
        &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
        (16, 22),
        "admissionregistration.k8s.io/v1",
    ),
    retired("apiextensions.k8s.io/v1beta1", &[], (16, 22), "apiextensions.k8s.io/v1"),
    retired("apiregistration.k8s.io/v1beta1", &[], (19, 22), "apiregistration.k8s.io/v1"),
    retired("apps/v1beta1", &[], (9, 16), "apps/v1"),
    retired("apps/v1beta2", &[], (9, 16), "apps/v1"),
    retired("autoscaling/v2beta1", &[], (22, 25), "autoscaling/v2"),
    retired("autoscaling/v2beta2", &[], (23, 26), "autoscaling/v2"),
    retired("batch/v1beta1", &[], (21, 25), "batch/v1"),
    retired("certificates.k8s.io/v1beta1", &["CertificateSigningRequest"], (19, 22), "certificates.k8s.io/v1"),
    retired("coordination.k8s.io/v1beta1", &["Lease"], (19, 22), "coordination.k8s.io/v1"),
    retired("discovery.k8s.io/v1beta1", &[], (21, 25), "discovery.k8s.io/v1"),
    retired("events.k8s.io/v1beta1", &[], (22, 25), "events.k8s.io/v1"),
    retired("extensions/v1beta1", &["Ingress"], (14, 22), "networking.k8s.io/v1"),
    retired("extensions/v1beta1", &["NetworkPolicy"], (9, 16), "networking.k8s.io/v1"),
    retired("extensions/v1beta1", &["PodSecurityPolicy"], (11, 16), POD_SECURITY),
    retired("extensions/v1beta1", &[], (9, 16), "apps/v1"),
    retired("flowcontrol.apiserver.k8s.io/v1beta1", &[], (23, 26), FLOW_CONTROL),
    retired("flowcontrol.apiserver.k8s.io/v1beta2", &[], (26, 29), FLOW_CONTROL),
    retired("flowcontrol.apiserver.k8s.io/v1beta3", &[], (29, 32), FLOW_CONTROL),
    retired("networking.k8s.io/v1beta1", &["Ingress", "IngressClass"], (19, 22), "networking.k8s.io/v1"),
    retired("node.k8s.io/v1beta1", &[], (22, 25), "node.k8s.io/v1"),
    retired("policy/v1beta1", &["PodSecurityPolicy"], (21, 25), POD_SECURITY),
    retired("policy/v1beta1", &[], (21, 25), "policy/v1"),
    retired("rbac.authorization.k8s.io/v1alpha1", &[], (17, 22), "rbac.authorization.k8s.io/v1"),
    retired("rbac.authorization.k8s.io/v1beta1", &[], (17, 22), "rbac.authorization.k8s.io/v1"),
    retired("scheduling.k8s.io/v1beta1", &["PriorityClass"], (14, 22), "scheduling.k8s.io/v1"),
    retired("storage.k8s.io/v1beta1", &["CSIStorageCapacity"], (24, 27), "storage.k8s.io/v1"),
    retired(
        "storage.k8s.io/v1beta1",
        &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"],
        (19, 22),
        "storage.k8s.io/v1",
    ),
    Retirement {
        removed: None,
        ..retired("storage.k8s.io/v1beta1", &["VolumeAttributesClass"], (34, 0), "storage.k8s.io/v1")
    },
];

/// The kinds of storage and its add-ons that are younger than their API version.
const ARRIVALS: &[(&str, &str, u16)] = &[
    ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", 30),
    ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", 30),
    ("batch/v1", "CronJob", 21),
    ("policy/v1", "PodDisruptionBudget", 21),
    ("storage.k8s.io/v1", "CSIDriver", 18),
    ("storage.k8s.io/v1", "CSIStorageCapacity", 24),
    ("storage.k8s.io/v1", "VolumeAttributesClass", 34),
];

pub fn retirement(object: &Object) -> Option<&'static Retirement> {
    let (api_version, kind) = (object.api_version(), object.kind());
    RETIREMENTS.iter().find(|it| it.api_version == api_version && (it.kinds.is_empty() || it.kinds.contains(&kind)))
}

pub fn arrival(object: &Object) -> Option<KubernetesVersion> {
    let wanted = (object.api_version(), object.kind());
    let found = ARRIVALS.iter().find(|(api_version, kind, _)| (*api_version, *kind) == wanted);
    found.map(|&(_, _, minor)| KubernetesVersion::v1(minor))
}
