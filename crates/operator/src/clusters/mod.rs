//! The clusters of one namespace. Nothing here can name another.

mod access;
mod listing;

use std::collections::{BTreeMap, BTreeSet};
use std::future::ready;
use std::time::Duration;

use dunnage_cluster::{Cluster, Query, Resource};
use dunnage_stack::spec::{ClusterKind, Clusters};
use futures::stream::{self, BoxStream, SelectAll};
use futures::{FutureExt, StreamExt};
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIGroup;
use kube::ResourceExt;
use kube::api::DynamicObject;

pub use self::access::{Home, Route, Site};
pub use self::listing::Kubeconfig;
use self::listing::{Credentials, Listing};
use crate::Error;
use crate::member::ClusterRef;
use crate::mirror::{self, Change, Changes, Mirror};

const CLUSTER: Resource = Resource::v1("cluster.x-k8s.io", "Cluster", "clusters", true);
const HOSTED_CLUSTER: Resource = Resource::v1("hypershift.openshift.io", "HostedCluster", "hostedclusters", true);
/// How often to look for a CRD that is not installed.
const DISCOVERY_INTERVAL: Duration = Duration::from_secs(15);
/// Large Secrets that are never kubeconfigs.
const SKIPPED_TYPES: [&str; 2] = [crate::archive::TYPE, "helm.sh/release.v1"];

/// A cluster that a Stack could select.
#[derive(Clone, PartialEq)]
pub struct Candidate {
    pub is_selected: bool,
    pub labels: BTreeMap<String, String>,
    /// From its annotations.
    pub variables: BTreeMap<String, String>,
    pub is_paused: bool,
    /// Or else what it is waiting for.
    pub route: Result<Route, String>,
}

pub type Candidates = BTreeMap<ClusterRef, Candidate>;

pub struct Directory {
    namespace: String,
    changes: SelectAll<BoxStream<'static, (ClusterKind, Change<Listing>)>>,
    listings: BTreeMap<ClusterKind, Mirror<Listing>>,
}

impl Directory {
    /// Knows only the operator's own cluster until [`Directory::watch`].
    pub fn new(namespace: &str) -> Self {
        Self { namespace: namespace.into(), changes: SelectAll::new(), listings: BTreeMap::new() }
    }

    /// The clusters as they are now. Kinds that the caller may not list are an error.
    pub async fn read(home: &Cluster, namespace: &str) -> Result<Self, Error> {
        let (mut directory, discovery) = (Self::new(namespace), home.discover().await?);
        for (kind, resource, query) in directory.sources() {
            let mut all = BTreeMap::new();
            let visit = |object: DynamicObject| {
                let key = (namespace.to_owned(), object.name_any());
                all.extend(Listing::read(kind, &object).map(|listing| (key, listing)));
            };
            if let Some(served) = discovery.find(&resource.group, &resource.kind) {
                home.for_each(served, &query, visit).await?;
            }
            directory.listings.entry(kind).or_default().update(Change::All(all));
        }
        Ok(directory)
    }

    fn sources(&self) -> [(ClusterKind, Resource, Query); 3] {
        let query = Query::within(Some(&self.namespace));
        let skipped = SKIPPED_TYPES.map(|name| format!("type!={name}")).join(",");
        [
            (ClusterKind::Cluster, CLUSTER, query.clone()),
            (ClusterKind::HostedCluster, HOSTED_CLUSTER, query.clone()),
            (ClusterKind::Secret, Resource::SECRET.clone(), query.fields(skipped)),
        ]
    }

    pub fn watch(&mut self, home: &Cluster) {
        if !self.listings.is_empty() {
            return;
        }
        for (kind, resource, query) in self.sources() {
            let changes = match kind {
                ClusterKind::Secret => follow(home, kind, &resource, &query),
                _ => follow_custom(home, kind, resource, &query),
            };
            self.listings.insert(kind, Mirror::default());
            self.changes.push(changes.map(move |change| (kind, change)).boxed());
        }
    }

    /// Whether every kind has been listed. Before that, a cluster's absence means nothing.
    pub fn is_complete(&self) -> bool {
        self.listings.values().all(|listings| listings.get().is_some())
    }

    /// Waits for news. It is safe to cancel.
    pub async fn changed(&mut self) {
        while let Some((kind, change)) = self.changes.next().await {
            let changed = self.listings.entry(kind).or_default().update(change);
            if changed.is_none_or(|keys| !keys.is_empty()) {
                return;
            }
        }
        std::future::pending().await
    }

    /// Every cluster there is, whether `wanted` selects it or not.
    pub fn candidates(&self, wanted: Option<&Clusters>, now: Timestamp) -> Candidates {
        let spoken_for: BTreeSet<&str> = self
            .all()
            .filter(|(kind, ..)| wanted.is_some_and(|it| it.kind.is_none_or(|only| only == *kind)))
            .filter_map(|(.., listing)| match &listing.credentials {
                Credentials::Secret(name) => Some(name.as_str()),
                _ => None,
            })
            .collect();
        let listed = self.all().map(|(kind, name, listing)| {
            let is_selected = wanted.is_some_and(|wanted| {
                wanted.kind.is_none_or(|only| only == kind)
                    && wanted.selector.matches(|key| listing.labels.get(key).map(String::as_str))
                    && !(kind == ClusterKind::Secret && spoken_for.contains(name))
            });
            let candidate = Candidate {
                is_selected,
                labels: listing.labels.clone(),
                variables: listing.variables.clone(),
                is_paused: listing.paused_until.is_some_and(|until| now < until),
                route: self.kubeconfig(&listing.credentials).map(Route::Kubeconfig),
            };
            (ClusterRef { name: name.into(), kind: Some(kind) }, candidate)
        });
        let home = Candidate {
            is_selected: wanted.is_none(),
            labels: BTreeMap::new(),
            variables: BTreeMap::new(),
            is_paused: false,
            route: Ok(Route::Home),
        };
        listed.chain([(ClusterRef::home(), home)]).collect()
    }

    fn all(&self) -> impl Iterator<Item = (ClusterKind, &str, &Listing)> {
        self.listings.iter().flat_map(|(kind, listings)| {
            let listings = listings.get().into_iter().flatten();
            listings.map(|((_, name), listing)| (*kind, name.as_str(), listing))
        })
    }

    fn kubeconfig(&self, credentials: &Credentials) -> Result<Kubeconfig, String> {
        match credentials {
            Credentials::Own(kubeconfig) => Ok(kubeconfig.clone()),
            Credentials::NotPublished => Err("its status names no kubeconfig yet".into()),
            Credentials::Secret(name) => {
                let secrets = self.listings.get(&ClusterKind::Secret).and_then(Mirror::get);
                let secret = secrets.and_then(|all| all.get(&(self.namespace.clone(), name.clone())));
                let missing = || format!("there is no kubeconfig in Secret {name} yet");
                self.kubeconfig(&secret.ok_or_else(missing)?.credentials)
            }
        }
    }
}

fn follow(home: &Cluster, kind: ClusterKind, resource: &Resource, query: &Query) -> Changes<Listing> {
    mirror::follow(home, resource, query, move |object| Listing::read(kind, &object))
}

/// Follows a kind at the version that the API server prefers, whenever its CRD is installed.
fn follow_custom(home: &Cluster, kind: ClusterKind, resource: Resource, query: &Query) -> Changes<Listing> {
    let (home, query) = (home.clone(), query.clone());
    let rounds = stream::iter(0_u64..).flat_map(move |round| {
        let (home, resource, query) = (home.clone(), resource.clone(), query.clone());
        let changes = async move {
            if round > 0 {
                tokio::time::sleep(DISCOVERY_INTERVAL).await;
            }
            let changes = match preferred_version(&home, &resource.group).await {
                Ok(Some(version)) => follow(&home, kind, &Resource { version: version.into(), ..resource }, &query),
                Ok(None) => stream::empty().boxed(),
                Err(()) => return stream::empty().boxed(),
            };
            let served = changes.take_while(|change| ready(!matches!(change, Change::Unserved)));
            served.chain(stream::iter([Change::Unserved])).boxed()
        };
        changes.flatten_stream()
    });
    rounds.boxed()
}

/// An error means that the API server did not say.
async fn preferred_version(home: &Cluster, group: &str) -> Result<Option<String>, ()> {
    let request = http::Request::get(format!("/apis/{group}")).body(Vec::new()).map_err(drop)?;
    let client = home.client();
    let answer = tokio::time::timeout(DISCOVERY_INTERVAL, client.request::<APIGroup>(request));
    match answer.await.map_err(drop)? {
        Ok(group) => Ok(group.preferred_version.map(|preferred| preferred.version)),
        Err(error) if home.error(&error).is_not_found() => Ok(None),
        Err(_) => Err(()),
    }
}
