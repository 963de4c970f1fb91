//! Reads as much as our credentials allow, and remembers the rest.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use dunnage_cluster::{Cluster, Error, Query, Resource};
use serde::de::DeserializeOwned;

pub struct Reader<'a> {
    pub cluster: &'a Cluster,
    /// Goes before the name of what was not seen.
    side: &'static str,
    unseen: Mutex<BTreeMap<String, String>>,
}

impl<'a> Reader<'a> {
    pub fn new(cluster: &'a Cluster, side: &'static str) -> Self {
        Self { cluster, side, unseen: Mutex::default() }
    }

    /// None if it is forbidden.
    pub async fn list<T: DeserializeOwned>(
        &self,
        resource: &Resource,
        query: &Query,
        keep: impl Fn(&T) -> bool,
    ) -> Result<Option<Vec<T>>, Error> {
        self.allowed(&resource.plural, crate::list(self.cluster, resource, query, keep).await)
    }

    pub fn allowed<T>(&self, what: &str, result: Result<T, Error>) -> Result<Option<T>, Error> {
        match result {
            Err(error) if error.is_forbidden() => {
                self.miss(what, "forbidden");
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    pub fn miss(&self, what: &str, why: &str) {
        let mut unseen = self.unseen.lock().unwrap_or_else(PoisonError::into_inner);
        unseen.insert(format!("{}{what}", self.side), why.to_owned());
    }

    pub fn into_unseen(self) -> BTreeMap<String, String> {
        self.unseen.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
