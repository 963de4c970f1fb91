//! A watch that keeps only what its reader needs of each object, and misses no deletion.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::future::ready;

use dunnage_cluster::{Cluster, Query, Resource};
use futures::StreamExt;
use futures::stream::BoxStream;
use kube::api::{ApiResource, DynamicObject};
use kube::core::PartialObjectMeta;
use kube::runtime::WatchStreamExt;
use kube::runtime::watcher::{self, Event};
use kube::{Api, ResourceExt};
use serde::de::DeserializeOwned;

/// Small pages, since a list of whole Secrets is the most that the operator ever holds.
const PAGE_SIZE: u32 = 100;

pub type Metadata = PartialObjectMeta<DynamicObject>;

/// An object's namespace, which may be empty, and its name.
pub type Key = (String, String);

pub enum Change<T> {
    /// Everything there is. It comes first, and again whenever the watch had to start over.
    All(BTreeMap<Key, T>),
    One(Key, Option<T>),
    /// The API server does not serve the kind.
    Unserved,
}

pub type Changes<T> = BoxStream<'static, Change<T>>;

/// What a watch has shown so far.
pub struct Mirror<T>(Option<BTreeMap<Key, T>>);

impl<T> Default for Mirror<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: PartialEq> Mirror<T> {
    /// None until the first list.
    pub fn get(&self) -> Option<&BTreeMap<Key, T>> {
        self.0.as_ref()
    }

    /// Returns the keys whose values changed, or None for the first list.
    pub fn update(&mut self, change: Change<T>) -> Option<Vec<Key>> {
        let now = match change {
            Change::All(all) => all,
            Change::Unserved => BTreeMap::new(),
            Change::One(key, value) => {
                let known = self.0.get_or_insert_default();
                let is_news = known.get(&key) != value.as_ref();
                match value {
                    Some(value) => known.insert(key.clone(), value),
                    None => known.remove(&key),
                };
                return Some(Vec::from_iter(is_news.then_some(key)));
            }
        };
        let changed = self.0.as_ref().map(|before| {
            let gone = before.keys().filter(|key| !now.contains_key(key));
            let new = now.keys().filter(|key| before.get(key) != now.get(key));
            gone.chain(new).cloned().collect()
        });
        self.0 = Some(now);
        changed
    }
}

pub fn api<K>(cluster: &Cluster, resource: &Resource, namespace: Option<&str>) -> Api<K>
where
    K: kube::Resource<DynamicType = ApiResource, Scope = kube::core::DynamicResourceScope>,
{
    let kind = ApiResource {
        group: resource.group.to_string(),
        version: resource.version.to_string(),
        api_version: resource.api_version(),
        kind: resource.kind.to_string(),
        plural: resource.plural.to_string(),
    };
    match namespace {
        Some(namespace) => Api::namespaced_with(cluster.client(), namespace, &kind),
        None => Api::all_with(cluster.client(), &kind),
    }
}

/// Follows [`DynamicObject`]s or their [`Metadata`] through any error. An object for which `keep`
/// gives None counts as absent.
pub fn follow<K, T>(
    cluster: &Cluster,
    resource: &Resource,
    query: &Query,
    keep: impl Fn(K) -> Option<T> + Send + 'static,
) -> Changes<T>
where
    K: kube::Resource<DynamicType = ApiResource, Scope = kube::core::DynamicResourceScope>,
    K: Clone + Debug + DeserializeOwned + Send + 'static,
    T: Send + 'static,
{
    let config = watcher::Config {
        label_selector: query.labels.clone(),
        field_selector: query.fields.clone(),
        page_size: Some(PAGE_SIZE),
        ..watcher::Config::default()
    };
    let events = watcher::watcher(api::<K>(cluster, resource, query.namespace.as_deref()), config);
    let key = |object: &K| (object.namespace().unwrap_or_default(), object.name_any());
    let (cluster, kind, mut listed) = (cluster.clone(), resource.kind.clone(), BTreeMap::new());
    let changes = events.default_backoff().filter_map(move |event| {
        match event {
            Ok(Event::Init) => listed.clear(),
            Ok(Event::InitApply(object)) => {
                let key = key(&object);
                listed.extend(keep(object).map(|kept| (key, kept)));
            }
            Ok(Event::InitDone) => return ready(Some(Change::All(std::mem::take(&mut listed)))),
            Ok(Event::Apply(it)) => return ready(Some(Change::One(key(&it), keep(it)))),
            Ok(Event::Delete(object)) => return ready(Some(Change::One(key(&object), None))),
            Err(watcher::Error::InitialListFailed(error) | watcher::Error::WatchStartFailed(error)) => {
                match cluster.error(&error) {
                    error if error.is_not_found() => return ready(Some(Change::Unserved)),
                    error if error.is_transient() => {}
                    error => tracing::warn!(cluster = cluster.name(), %kind, %error, "cannot watch"),
                }
            }
            Err(_) => {}
        }
        ready(None)
    });
    changes.boxed()
}
