//! The cluster's volumes, and what uses them. It is read only when a plan touches storage.

use std::collections::{BTreeMap, HashSet};

use dunnage_cluster::{Cluster, Error, Query, Resource};
use dunnage_manifest::{Object, ObjectId};
use serde::Deserialize;
use tokio::sync::OnceCell;

use super::drivers::{self, Names, SNAPSHOTS};
use super::{Intent, Plan, Purpose};
use crate::Dependents;
use crate::site::{Site, is_class};

const DRIVER_ANNOTATIONS: [&str; 2] = ["pv.kubernetes.io/provisioned-by", "pv.kubernetes.io/migrated-to"];

pub(crate) struct Usage {
    volumes: Vec<Object>,
    /// Each claim's name, with that of its class.
    claims: Vec<(String, String)>,
    attachments: Vec<Object>,
    snapshots: Vec<Object>,
    pods: Vec<Pod>,
}

pub(super) struct LazyUsage<'a> {
    site: &'a Site,
    usage: OnceCell<Usage>,
}

impl<'a> LazyUsage<'a> {
    pub fn new(site: &'a Site) -> Self {
        Self { site, usage: OnceCell::new() }
    }

    pub async fn get(&self) -> Result<&Usage, Error> {
        self.usage.get_or_try_init(|| Usage::read(&self.site.guest.cluster)).await
    }
}

#[derive(Deserialize)]
struct Pod {
    metadata: PodName,
    spec: PodSpec,
}

#[derive(Deserialize)]
struct PodName {
    namespace: String,
    name: String,
}

#[derive(Deserialize)]
struct PodSpec {
    #[serde(default)]
    volumes: Vec<PodVolume>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PodVolume {
    name: String,
    persistent_volume_claim: Option<ClaimSource>,
    ephemeral: Option<serde::de::IgnoredAny>,
    csi: Option<InlineSource>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClaimSource {
    claim_name: String,
}

#[derive(Deserialize)]
struct InlineSource {
    driver: String,
}

impl Pod {
    fn name(&self) -> String {
        format!("{}/{}", self.metadata.namespace, self.metadata.name)
    }

    fn claims(&self) -> impl Iterator<Item = String> {
        self.spec.volumes.iter().filter_map(|volume| match &volume.persistent_volume_claim {
            Some(source) => Some(format!("{}/{}", self.metadata.namespace, source.claim_name)),
            None => volume.ephemeral.map(|_| format!("{}-{}", self.name(), volume.name)),
        })
    }

    fn mounts_inline(&self, driver: &str) -> bool {
        self.spec.volumes.iter().any(|it| it.csi.as_ref().is_some_and(|csi| csi.driver == driver))
    }
}

impl Usage {
    pub async fn read(cluster: &Cluster) -> Result<Self, Error> {
        let (all, mut pods, mut claims) = (Query::default(), Vec::new(), Vec::new());
        let running = Query::default().fields("status.phase!=Succeeded,status.phase!=Failed");
        let keep_claim = |claim: Object| {
            let class = claim["spec"]["storageClassName"].text().to_owned();
            claims.push((reference(&claim["metadata"]), class));
        };
        let (volumes, attachments, snapshots, (), ()) = futures::try_join!(
            cluster.list(Resource::VOLUME, &all),
            cluster.list(Resource::ATTACHMENT, &all),
            cluster.list(Resource::SNAPSHOT_CONTENT, &all),
            cluster.for_each(Resource::CLAIM, &all, keep_claim),
            cluster.for_each(Resource::POD, &running, |pod| pods.push(pod)),
        )?;
        Ok(Self { volumes, claims, attachments, snapshots, pods })
    }

    pub(super) fn of_drivers(&self, names: &Names) -> Dependents {
        names.iter().map(|name| self.of_driver(name)).fold(Dependents::default(), Dependents::merge)
    }

    pub(super) fn of_driver(&self, driver: &str) -> Dependents {
        let mut dependents = self.of_volumes(|volume| is_served_by(volume, driver));
        let attachments = self.attachments.iter().filter(|it| it["spec"]["attacher"].text() == driver);
        dependents.attachments = attachments.map(|it| it.name().to_owned()).collect();
        let snapshots = self.snapshots.iter();
        let snapshots = snapshots.filter(|it| driver == SNAPSHOTS || it["spec"]["driver"].text() == driver);
        dependents.snapshots = snapshots.map(|it| reference(&it["spec"]["volumeSnapshotRef"])).collect();
        dependents.pods.extend(self.pods.iter().filter(|pod| pod.mounts_inline(driver)).map(Pod::name));
        dependents
    }

    pub(super) fn of_class(&self, class: &str) -> Dependents {
        let mut dependents = self.of_volumes(|it| it["spec"]["storageClassName"].text() == class);
        let claims = self.claims.iter().filter(|(_, its_class)| its_class == class);
        dependents.claims.extend(claims.map(|(name, _)| name.clone()));
        self.with_pods(dependents)
    }

    /// The volumes and snapshots that name a Secret, to be mounted or deleted with.
    pub(super) fn of_secret(&self, secret: &ObjectId) -> Dependents {
        let wanted = format!("{}/{}", secret.namespace.as_deref().unwrap_or_default(), secret.name);
        let annotated = |object: &Object, prefix: &str| {
            let part = |key| object.annotation(&format!("{prefix}deletion-secret-{key}")).unwrap_or_default();
            format!("{}/{}", part("namespace"), part("name")) == wanted
        };
        let mut dependents = self.of_volumes(|volume| {
            let fields = volume["spec"].entries().iter().flat_map(|source| source.value.entries());
            let mut references = fields.filter(|field| field.key.ends_with("ecretRef"));
            references.any(|field| reference(&field.value) == wanted)
                || annotated(volume, "volume.kubernetes.io/provisioner-")
        });
        let snapshots = self.snapshots.iter().filter(|it| annotated(it, "snapshot.storage.kubernetes.io/"));
        dependents.snapshots = snapshots.map(|it| reference(&it["spec"]["volumeSnapshotRef"])).collect();
        dependents
    }

    /// The NFS volumes that are mounted from a Service's address.
    pub(super) fn of_service(&self, service: &Object) -> Dependents {
        let host = format!("{}.{}.", service.name(), service.namespace().unwrap_or_default());
        self.of_volumes(|volume| {
            let spec = &volume["spec"];
            let server = spec["nfs"]["server"].as_str().or(spec["csi"]["volumeAttributes"]["server"].as_str());
            server.is_some_and(|it| it == service["spec"]["clusterIP"].text() || format!("{it}.").starts_with(&host))
        })
    }

    pub(super) fn of_volumes(&self, matters: impl Fn(&Object) -> bool) -> Dependents {
        let mut dependents = Dependents::default();
        for volume in self.volumes.iter().filter(|volume| matters(volume)) {
            dependents.volumes.insert(volume.name().to_owned());
            let claim = volume["spec"].get("claimRef").filter(|_| volume["status"]["phase"].text() != "Released");
            dependents.claims.extend(claim.map(reference));
        }
        self.with_pods(dependents)
    }

    fn with_pods(&self, mut dependents: Dependents) -> Dependents {
        let claims: HashSet<&String> = dependents.claims.iter().collect();
        let pods = self.pods.iter().filter(|_| !claims.is_empty());
        let pods = pods.filter(|pod| pod.claims().any(|claim| claims.contains(&claim)));
        dependents.pods.extend(pods.map(Pod::name));
        dependents
    }
}

pub(super) fn is_served_by(volume: &Object, driver: &str) -> bool {
    volume["spec"]["csi"]["driver"].text() == driver
        || DRIVER_ANNOTATIONS.iter().any(|key| volume.annotation(key) == Some(driver))
}

fn reference(names: &dunnage_manifest::Node) -> String {
    format!("{}/{}", names["namespace"].text(), names["name"].text())
}

/// Tells, for each replacement and removal, what depends on it; when showing a plan, for each update too.
pub(super) async fn name_dependents(plan: &mut Plan, purpose: Purpose, usage: &LazyUsage<'_>) -> Result<(), Error> {
    let matters = |intent: &Intent| match intent {
        Intent::Replace(_) => true,
        Intent::Update => purpose == Purpose::Showing,
        _ => false,
    };
    if plan.doomed.is_empty() && !plan.steps.iter().any(|step| matters(&step.intent)) {
        return Ok(());
    }
    let before = plan.before();
    let parts = drivers::parts(&before, &drivers::workloads(&before));
    let steps = plan.steps.iter_mut().filter(|step| matters(&step.intent));
    let steps = steps.map(|step| (&step.key, &mut step.dependents));
    let doomed = plan.doomed.iter_mut().map(|doomed| (&doomed.key, &mut doomed.dependents));
    let changes: Vec<_> = steps.chain(doomed).collect();
    let mut by_drivers: BTreeMap<&Names, Dependents> = BTreeMap::new();
    for (key, dependents) in changes {
        if is_class(&key.1) {
            *dependents = usage.get().await?.of_class(&key.1.name);
        } else if let Some(names) = parts.get(key) {
            let usage = usage.get().await?;
            *dependents = by_drivers.entry(names).or_insert_with(|| usage.of_drivers(names)).clone();
        }
    }
    Ok(())
}
