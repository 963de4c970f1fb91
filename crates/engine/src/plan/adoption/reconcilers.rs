//! Owners that would undo an adoption, or delete the objects on their way out.

use std::collections::BTreeMap;

use dunnage_check::Finding;
use dunnage_cluster::unless_forbidden;
use dunnage_manifest::{Object, ObjectId};
use dunnage_stack::Side;

use super::{Taken, listed};
use crate::Error;
use crate::plan::Refusal;
use crate::plan::owner::{Named, Owner};
use crate::site::Site;

const ALLOW: &str = "Its marks stay on the objects, so then pass `--allow still-reconciled`";

pub(super) async fn refusals(site: &Site, taken: &[Taken<'_>]) -> Result<Vec<Finding>, Error> {
    let mut by_owner: BTreeMap<(Side, &Owner), Vec<&Taken<'_>>> = BTreeMap::new();
    for taken in taken.iter().filter(|taken| !taken.owner.is_passive()) {
        by_owner.entry((taken.key.0, taken.owner)).or_default().push(taken);
    }
    let mut refusals = Vec::new();
    for ((side, owner), mut objects) in by_owner {
        match (owner, flux_source(site, side, owner).await?) {
            (_, Source::Gone) => continue,
            (Owner::Kustomization(_), Source::Found(source)) => objects.retain(|it| holds(&source, it.live)),
            _ => {}
        }
        let ids: Vec<&ObjectId> = objects.iter().map(|taken| &taken.key.1).collect();
        if let Some(first) = ids.first() {
            let message = format!("{owner} still reconciles {}", listed(&ids));
            refusals.push(Refusal::StillReconciled.finding(message, way_out(owner)).about((*first).clone()));
        }
    }
    Ok(refusals)
}

enum Source {
    Found(Object),
    Gone,
    /// Only Flux can be seen from inside the cluster.
    Unseen,
}

async fn flux_source(site: &Site, side: Side, owner: &Owner) -> Result<Source, Error> {
    let (group, kind, Named { namespace, name }) = match owner {
        Owner::Kustomization(name) => ("kustomize.toolkit.fluxcd.io", "Kustomization", name),
        Owner::HelmRelease(name) => ("helm.toolkit.fluxcd.io", "HelmRelease", name),
        _ => return Ok(Source::Unseen),
    };
    // Without its CRD here, Flux runs in another cluster, or has been uninstalled.
    let Some(resource) = site.on(side).discovery.find(group, kind) else {
        return Ok(Source::Unseen);
    };
    let read = async { site.cluster(side).get(resource, Some(namespace), name).await.map(Some) };
    Ok(match unless_forbidden(read).await? {
        Some(Some(source)) => Source::Found(source),
        Some(None) => Source::Gone,
        None => Source::Unseen,
    })
}

/// Whether a Kustomization would still apply or prune the object.
fn holds(kustomization: &Object, object: &Object) -> bool {
    let namespace = object.namespace().unwrap_or_default();
    let id = format!("{namespace}_{}_{}_{}", object.name().replace(':', "__"), object.group(), object.kind());
    let inventory = kustomization["status"].get("inventory");
    object.annotation("kustomize.toolkit.fluxcd.io/reconcile") != Some("disabled")
        && inventory.is_none_or(|it| it["entries"].items().iter().any(|entry| entry["id"].text() == id))
}

fn way_out(owner: &Owner) -> String {
    let elsewhere = "If Flux is gone from this cluster or runs in another, then pass `--allow still-reconciled`";
    match owner {
        Owner::Kustomization(name) => format!(
            "set `prune: false` on Kustomization {name}, let Flux reconcile, and only then remove the \
             objects from Git. {elsewhere}"
        ),
        Owner::HelmRelease(name) => format!(
            "set `suspend: true` on HelmRelease {name}, let Flux reconcile, and only then remove it from \
             Git: Flux does not uninstall a suspended release. {elsewhere}"
        ),
        Owner::ArgoCd => {
            format!("run `argocd app delete APP --cascade=false`, which keeps the objects. {ALLOW}")
        }
        Owner::EksAddon => format!(
            "run `aws eks delete-addon --cluster-name CLUSTER --addon-name ADDON --preserve`, which keeps \
             the objects. {ALLOW}"
        ),
        Owner::Aks => "AKS cannot hand a driver over: keep using its own, or turn it off while no volume is \
                       being attached (`az aks update --disable-disk-driver`) and apply again"
            .into(),
        Owner::OpenShift => format!(
            "set `managementState: Unmanaged` on the driver's ClusterCSIDriver, or list the objects as \
             unmanaged in ClusterVersion's `spec.overrides`. {ALLOW}"
        ),
        Owner::K3s(name) => format!(
            "create /var/lib/rancher/k3s/server/manifests/{name}.yaml.skip on each server; `--disable` \
             would delete the objects. {ALLOW}"
        ),
        other => format!("delete {other} with `kubectl delete --cascade=orphan`, which keeps the objects"),
    }
}
