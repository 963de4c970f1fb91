//! The revisions of one Stack that are still of use.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Content, Revision};
use crate::Error;
use crate::archive::Archives;

pub struct Revisions {
    stored: BTreeMap<u64, Arc<Revision>>,
    /// The highest number that was ever given out.
    last_number: u64,
}

/// With a part of the UID, since an earlier Stack of this name may not be swept up yet.
fn prefix(archives: Archives<'_>) -> String {
    let owner = archives.owner;
    format!("dunnage.{}.{}.revision-", owner.name, owner.uid.get(..8).unwrap_or_default())
}

impl Revisions {
    pub async fn load(archives: Archives<'_>, last_number: u64) -> Result<Self, Error> {
        let prefix = prefix(archives);
        let parts = archives.parts(&prefix).await?;
        let numbers: BTreeSet<u64> = parts.iter().filter_map(|(it, _)| it.parse().ok()).collect();
        let last_number = numbers.last().map_or(last_number, |&stored| stored.max(last_number));
        let mut stored = BTreeMap::new();
        for number in numbers {
            match archives.read(&format!("{prefix}{number}")).await {
                Ok(content) => {
                    stored.insert(number, Arc::new(Revision::new(archives.owner, number, content)));
                }
                Err(Error::Invalid(problem)) => tracing::warn!(%problem, "skipping a revision"),
                Err(error) => return Err(error),
            }
        }
        Ok(Self { stored, last_number })
    }

    pub fn get(&self, number: u64) -> Option<Arc<Revision>> {
        self.stored.get(&number).cloned()
    }

    /// None also if the newest was lost, since an older one must not take its place.
    pub fn latest(&self) -> Option<Arc<Revision>> {
        self.get(self.last_number)
    }

    pub async fn add(&mut self, archives: Archives<'_>, content: Content) -> Result<(), Error> {
        let number = self.last_number.saturating_add(1);
        archives.write(&format!("{}{number}", prefix(archives)), &content).await?;
        self.stored.insert(number, Arc::new(Revision::new(archives.owner, number, content)));
        self.last_number = number;
        Ok(())
    }

    pub async fn keep_only(&mut self, archives: Archives<'_>, needed: &BTreeSet<u64>) -> Result<(), Error> {
        if self.stored.keys().all(|number| needed.contains(number)) {
            return Ok(());
        }
        for (number, part) in archives.parts(&prefix(archives)).await? {
            if number.parse().is_ok_and(|number| !needed.contains(&number)) {
                archives.delete(&part).await?;
            }
        }
        self.stored.retain(|number, _| needed.contains(number));
        Ok(())
    }
}
