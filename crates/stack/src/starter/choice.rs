//! The driver that suits a platform, for a cluster that has none to adopt.

use dunnage_catalog::Driver;
use dunnage_manifest::Platform;

use super::Survey;
use super::running::Running;
use crate::spec::{Addon, Class, StackSpec};

const AUTO_MODE_DRIVER: &str = "ebs.csi.eks.amazonaws.com";
const POD_IDENTITY_AGENT: &str = "eks-pod-identity-agent";
/// The namespace and class of a local-path that runs beside another.
const SECOND_COPY: &str = "dunnage-local-path";

pub(super) fn for_platform(survey: &Survey, running: &[Running<'_>], notes: &mut Vec<String>) -> Addon {
    let runs = |name: &str| running.iter().any(|found| found.driver.name == name);
    let is_auto_mode = survey.csi_drivers.iter().any(|driver| driver.name() == AUTO_MODE_DRIVER);
    let platform = survey.platform();
    let managed = match platform {
        Platform::Eks if is_auto_mode => Some("EKS Auto Mode manages EBS volumes itself"),
        Platform::Eks if !runs("aws-ebs") => return pinned("aws-ebs"),
        Platform::Aks if !runs("azure-disk") => Some("AKS manages the Azure Disk driver itself"),
        _ if platform.is_openshift() => Some("OpenShift manages its cloud's disk driver itself"),
        _ => None,
    };
    notes.extend(managed.map(|fact| format!("{fact}, so the Stack adds only local volumes")));
    if survey.image.is_some() {
        return pinned("local");
    }
    notes.push(
        "`local` enforces sizes and takes snapshots, but runs Dunnage's own image, and none is known; \
                set DUNNAGE_IMAGE to have it chosen over `local-path`"
            .to_owned(),
    );
    let ships_one = survey.facts.is_offline() && matches!(platform, Platform::K3s | Platform::Kind);
    if !runs("local-path") && !ships_one {
        return pinned("local-path");
    }
    Addon {
        namespace: Some(SECOND_COPY.into()),
        settings: [("provisioner".into(), "dunnage.dev/local-path".into())].into(),
        classes: Some(vec![Class { name: SECOND_COPY.into(), default: Some(false), ..Class::default() }]),
        ..pinned("local-path")
    }
}

fn pinned(driver: &str) -> Addon {
    let version = Driver::named(driver).map(|driver| driver.newest().to_owned());
    Addon { driver: Some(driver.into()), version, ..Addon::default() }
}

/// A note for each AWS driver that has no way to sign in.
pub(super) fn missing_credentials(survey: &Survey, spec: &StackSpec) -> Vec<String> {
    if survey.facts.is_offline() || survey.workloads.iter().any(|workload| workload.name() == POD_IDENTITY_AGENT) {
        return Vec::new();
    }
    let lacks_them = |addon: &&Addon| {
        Driver::named(addon.name()).is_some_and(|driver| driver.aws.is_some())
            && !["roleArn", "credentialsSecret"].iter().any(|setting| addon.settings.contains_key(*setting))
    };
    let note = |addon: &Addon| {
        format!(
            "{} has no credentials: install the EKS Pod Identity agent, or set `roleArn` or `credentialsSecret` in its `settings`",
            addon.name()
        )
    };
    spec.addons.iter().filter(lacks_them).map(note).collect()
}
