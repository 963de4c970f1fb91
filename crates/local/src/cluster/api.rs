//! The few ways in which the driver uses the API.

use std::fmt::Debug;

use futures::stream::{LocalBoxStream, StreamExt};
use kube::api::{Patch, PatchParams};
use kube::runtime::reflector::store::Writer;
use kube::runtime::watcher::{Config, Event};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Result;
use crate::error::Context;

pub trait Object: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static {}
impl<K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static> Object for K {}

pub type Changes<K> = LocalBoxStream<'static, Event<K>>;

/// Every change to the objects that `config` selects. The stream outlasts any error.
pub fn watch<K: Object>(api: Api<K>, config: Config) -> Changes<K> {
    let changes = watcher(api, config).default_backoff().filter_map(async |change| {
        let change = change.inspect_err(|error| tracing::warn!("cannot watch {}: {error}", K::plural(&())));
        Some(change.ok()?.modify(|object| object.meta_mut().managed_fields = None))
    });
    changes.boxed_local()
}

pub fn cached<K: Object>(mut cache: Writer<K>, changes: Changes<K>) -> Changes<K> {
    changes.inspect(move |change| cache.apply_watcher_event(change)).boxed_local()
}

pub async fn get<K: Object>(api: &Api<K>, name: &str) -> Result<Option<K>> {
    api.get_opt(name).await.cannot(|| format!("read {} {name}", K::kind(&())))
}

#[derive(Clone, Copy)]
pub enum Part {
    Main,
    Status,
}

/// Merges `patch` into the object if it is still as the caller saw it, and returns the result.
///
/// `None` means that it has changed or gone. That needs no retry: the watch brings the news.
pub async fn amend<K: Object>(api: &Api<K>, object: &K, part: Part, mut patch: Value) -> Result<Option<K>> {
    patch["metadata"]["resourceVersion"] = object.resource_version().into();
    let (name, parameters, patch) = (object.name_any(), PatchParams::default(), Patch::Merge(patch));
    let result = match part {
        Part::Main => api.patch(&name, &parameters, &patch).await,
        Part::Status => api.patch_status(&name, &parameters, &patch).await,
    };
    unless_raced(result).cannot(|| format!("update {} {name}", K::kind(&())))
}

/// Turns the answers "gone", "exists" and "changed" into `None`.
pub fn unless_raced<T>(result: kube::Result<T>) -> kube::Result<Option<T>> {
    match result {
        Err(kube::Error::Api(status)) if matches!(status.code, 404 | 409) => Ok(None),
        other => other.map(Some),
    }
}

/// Adds or removes one finalizer, and returns the object as [`amend`] does.
pub async fn set_finalizer<K: Object>(api: &Api<K>, object: &K, finalizer: &str, present: bool) -> Result<Option<K>> {
    if object.finalizers().iter().any(|held| held == finalizer) == present {
        return Ok(Some(object.clone()));
    }
    let others = object.finalizers().iter().map(String::as_str).filter(|held| *held != finalizer);
    let finalizers: Vec<_> = others.chain(present.then_some(finalizer)).collect();
    amend(api, object, Part::Main, json!({"metadata": {"finalizers": finalizers}})).await
}

pub fn annotation<'a>(object: &'a impl Resource, key: &str) -> Option<&'a str> {
    object.meta().annotations.as_ref()?.get(key).map(String::as_str)
}

pub fn node_label(object: &impl Resource) -> Option<&str> {
    object.meta().labels.as_ref()?.get(crate::NODE_LABEL).map(String::as_str)
}

pub fn is_deleted(object: &impl Resource) -> bool {
    object.meta().deletion_timestamp.is_some()
}
