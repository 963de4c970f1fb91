//! Sees drift by watching the metadata of a stack's objects.
//!
//! Whoever changes or removes one of our fields takes it out of our entry in `managedFields`. So a
//! digest of that entry changes with drift, and not with a status or with other people's fields.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use dunnage_cluster::{Cluster, FIELD_MANAGER, Query, Resource, STACK_LABEL};
use dunnage_engine::{Engine, Tracked};
use dunnage_manifest::ObjectId;
use dunnage_stack::Side;
use futures::StreamExt;
use futures::stream::{BoxStream, SelectAll};
use itertools::Itertools;

use crate::mirror::{self, Change, Key, Metadata, Mirror};

/// Past this many namespaces, one watch of a kind covers them all.
const NAMESPACES_WATCHED_APART: usize = 2;
/// Watches that may share a connection with the engine's requests.
const SHARED_WATCHES: usize = 30;

struct Mark {
    digest: u64,
    /// Whoever else last wrote to the object.
    rival: Option<String>,
}

impl PartialEq for Mark {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

struct Kind {
    resource: Resource,
    /// Those of the stack's objects that this watch covers.
    keys: BTreeSet<Key>,
    marks: Mirror<Mark>,
}

pub enum Sign {
    /// A watch has begun, and cannot tell what happened before.
    Began,
    Touched(Vec<ObjectId>),
}

#[derive(Default)]
pub struct Drift {
    kinds: Vec<Kind>,
    changes: SelectAll<BoxStream<'static, (usize, Change<Mark>)>>,
}

impl Drift {
    /// `spare` gives another connection to the guest, for a stack of very many kinds.
    pub fn watch(stack: &str, inventory: &[Tracked], engine: &Engine, spare: impl Fn() -> Option<Cluster>) -> Self {
        let (mut drift, mut guest) = (Self::default(), engine.cluster.clone());
        for ((side, resource, namespace), keys) in scopes(inventory) {
            let index = drift.kinds.len();
            if index > 0 && index % SHARED_WATCHES == 0 {
                guest = spare().unwrap_or(guest);
            }
            let management = engine.management.as_ref().filter(|_| side == Side::Management);
            let cluster = management.map_or(&guest, |management| &management.cluster);
            let query = Query::within(namespace).labels(format!("{STACK_LABEL}={stack}"));
            let changes = mirror::follow(cluster, resource, &query, mark);
            drift.changes.push(changes.map(move |change| (index, change)).boxed());
            drift.kinds.push(Kind { resource: resource.clone(), keys, marks: Mirror::default() });
        }
        drift
    }

    /// It is safe to cancel.
    pub async fn next(&mut self) -> Sign {
        while let Some((index, change)) = self.changes.next().await {
            let kind = &mut self.kinds[index];
            let Some(changed) = kind.marks.update(change) else { return Sign::Began };
            let ours = changed.iter().filter(|key| kind.keys.contains(key));
            let ids = ours.map(|(namespace, name)| kind.resource.id(Some(namespace), name));
            let ids: Vec<_> = ids.collect();
            if !ids.is_empty() {
                return Sign::Touched(ids);
            }
        }
        std::future::pending().await
    }

    pub fn rival(&self, id: &ObjectId) -> Option<String> {
        let mut kinds = self.kinds.iter().filter(|kind| kind.resource.holds(id));
        kinds.find_map(|kind| kind.marks.get()?.get(&key(id))?.rival.clone())
    }
}

fn key(id: &ObjectId) -> Key {
    (id.namespace.clone().unwrap_or_default(), id.name.clone())
}

/// What to watch: as narrowly as is cheap, since an impersonated account may have rights in one namespace.
fn scopes(inventory: &[Tracked]) -> BTreeMap<(Side, &Resource, Option<&str>), BTreeSet<Key>> {
    let mut scopes: BTreeMap<_, BTreeSet<Key>> = BTreeMap::new();
    let kinds = inventory.iter().into_group_map_by(|tracked| (tracked.side, &tracked.resource));
    for ((side, resource), objects) in kinds {
        let namespaces = objects.iter().map(|tracked| &tracked.id.namespace).unique().count();
        for Tracked { id, .. } in objects {
            let namespace = id.namespace.as_deref().filter(|_| namespaces <= NAMESPACES_WATCHED_APART);
            scopes.entry((side, resource, namespace)).or_default().insert(key(id));
        }
    }
    scopes
}

fn mark(object: Metadata) -> Option<Mark> {
    let entries = object.metadata.managed_fields.unwrap_or_default();
    let (ours, others): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| entry.manager.as_deref() == Some(FIELD_MANAGER));
    let mut hasher = DefaultHasher::new();
    // The time and the generation show a change that was made under our own name, as by the command line.
    let ours = serde_json::to_string(&ours).unwrap_or_default();
    (object.metadata.uid, object.metadata.generation, ours).hash(&mut hasher);
    let writers = others.into_iter().filter(|entry| entry.subresource.as_deref() != Some("status"));
    let rival = writers.max_by_key(|entry| entry.time.clone()).and_then(|entry| entry.manager);
    Some(Mark { digest: hasher.finish(), rival })
}
