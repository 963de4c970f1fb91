//! One operation at a time on each volume and snapshot.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::pool::Shelf;
use crate::handle::Id;
use crate::{Kind, Result};

/// Long enough for any operation but a copy or a full check, whose callers are told to come back.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Locks {
    held: Mutex<HashSet<(Shelf, Id)>>,
    released: Condvar,
}

pub struct Lock<'a> {
    locks: &'a Locks,
    key: (Shelf, Id),
}

impl Locks {
    pub fn take(&self, shelf: Shelf, id: &Id) -> Result<Lock<'_>> {
        self.take_within(PATIENCE, shelf, id).ok_or_else(|| {
            Kind::Busy.because(format!("{} {id} is being copied or checked; this will be tried again", shelf.noun()))
        })
    }

    pub fn take_within(&self, patience: Duration, shelf: Shelf, id: &Id) -> Option<Lock<'_>> {
        let key = (shelf, id.clone());
        let held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.released.wait_timeout_while(held, patience, |held| held.contains(&key));
        let (mut held, _) = waited.unwrap_or_else(PoisonError::into_inner);
        held.insert(key.clone()).then(|| Lock { locks: self, key })
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        self.locks.held.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.key);
        self.locks.released.notify_all();
    }
}
