//! Keeps two Stacks of one name, or two entries for one cluster, from fighting over the same objects.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// A stack's name on one cluster, which is free again when this is dropped.
pub struct Claim(#[expect(dead_code, reason = "it is only held")] Arc<()>);

/// By the cluster's id and the stack's name.
#[derive(Default)]
pub struct Claims(Mutex<BTreeMap<(String, String), Weak<()>>>);

impl Claims {
    pub fn take(&self, cluster_id: &str, stack: &str) -> Option<Claim> {
        let mut claims = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let holder = claims.entry((cluster_id.into(), stack.into())).or_default();
        let claim = (holder.strong_count() == 0).then(Arc::default)?;
        *holder = Arc::downgrade(&claim);
        Some(Claim(claim))
    }
}
