//! Ownership of what a sandbox takes from the machine: a folder, cgroups and loop devices.
//!
//! The owner holds a lock on the folder. When the lock comes free with the folder still
//! there, the owner was killed, and whoever gets it cleans up: the sandbox's first process, or the
//! next run if that was killed too.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use dunnage_e2e::Layout;

use super::daemon::STOP_LIMIT;
use super::{cgroups, loops};
use crate::tools;

pub struct Lease {
    layout: Layout,
    _lock: File,
}

impl Lease {
    pub fn take() -> Result<Self> {
        let all = tools::dir()?.join("runs");
        fs::create_dir_all(&all)?;
        // Keeps a sweep from finding a folder that is not locked yet.
        let turn = File::open(&all)?;
        turn.lock()?;
        let abandoned: Vec<_> = fs::read_dir(&all)?.filter_map(|entry| Self::try_at(&entry.ok()?.path())).collect();
        let dir = all.join(format!("{:08x}", fastrand::u32(..)));
        fs::create_dir(&dir)?;
        let lease = Self::try_at(&dir).context("cannot lock the sandbox's folder")?;
        drop(turn);

        for error in abandoned.into_iter().filter_map(|lease| lease.release().err()) {
            eprintln!("warning: cannot clean up after an earlier sandbox: {error:#}");
        }
        Ok(lease)
    }

    /// Blocks for as long as the owner lives.
    pub fn inherit(layout: &Layout) -> Result<Self> {
        let lock = File::open(layout.dir())?;
        lock.lock()?;
        Ok(Self { layout: layout.clone(), _lock: lock })
    }

    fn try_at(dir: &Path) -> Option<Self> {
        let lock = File::open(dir).ok()?;
        lock.try_lock().ok()?;
        dir.exists().then(|| Self { layout: Layout::at(dir.to_owned()), _lock: lock })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn release(self) -> Result<()> {
        let dir = self.layout.dir();
        // What the kernel would not let go of once must not hold up every later start.
        let stuck = dir.join("stuck");
        let limit = if stuck.exists() { Duration::ZERO } else { STOP_LIMIT };
        let freed = loops::detach_under(dir, limit).and_then(|()| cgroups::remove_all(&self.layout, limit));
        freed.inspect_err(|_| drop(File::create(stuck)))?;
        fs::remove_dir_all(dir).with_context(|| format!("cannot remove {}", dir.display()))
    }
}
