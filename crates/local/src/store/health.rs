//! How full and how healthy volumes are.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::pool::Mark;
use super::{Entry, Record, Shelf, Store};
use crate::error::Context;
use crate::handle::Id;
use crate::host::filesystem::ext4_errors;
use crate::host::image::{Image, allocated};
use crate::host::loop_device::{Slot, tail};
use crate::host::mount;
use crate::{Kind, Result};

#[derive(Clone, Copy)]
pub struct Usage {
    pub total: u64,
    pub used: u64,
    pub available: u64,
}

/// The state of one volume or snapshot.
pub struct Report {
    pub id: Id,
    pub pool: String,
    pub folder: PathBuf,
    /// Absent when it cannot be read; `problem` says why.
    pub record: Option<Record>,
    pub pending: bool,
    pub allocated: u64,
    /// Known only while it is attached.
    pub direct_io: Option<bool>,
    /// Bytes and inodes, known only while a file system is mounted.
    pub usage: Option<(Usage, Usage)>,
    pub problem: Option<String>,
}

impl Store {
    /// Reports on a volume as it appears at `path`. It takes no lock, so it answers during a copy.
    pub fn inspect(&self, id: &Id, path: &Path) -> Result<Report> {
        let absent = || Kind::NotFound.because(format!("volume {id} is not at {}", path.display()));
        let (pool, folder) = self.locate(Shelf::Volumes, id)?.ok_or_else(absent)?;
        let slot = match mount::device_at(path) {
            Ok(None) if !path.exists() => return Err(absent()),
            Ok(device) => device.and_then(Slot::of).filter(|slot| slot.backing() == Some(tail(&folder.image()))),
            Err(_) => None,
        };
        let mut report = self.report(pool, Shelf::Volumes, id, slot, slot.map(|_| path));
        if slot.is_none() {
            let problem = || format!("the volume is no longer usable at {}; start its pod again", path.display());
            report.problem.get_or_insert_with(problem);
        }
        Ok(report)
    }

    /// Reports on everything on a shelf, in every pool.
    pub fn survey(&self, shelf: Shelf) -> Result<Vec<Report>> {
        let slots: HashMap<_, _> = Slot::attached()?.into_iter().map(|(slot, backing)| (backing, slot)).collect();
        let points: HashMap<_, _> =
            mount::table()?.into_iter().rev().map(|mount| (mount.device, mount.point)).collect();
        let mut reports = Vec::new();
        for pool in &self.pools {
            for id in pool.list(shelf)? {
                let folder = pool.folder(shelf, &id);
                let slot = slots.get(&tail(&folder.image())).copied();
                let point = slot.and_then(Slot::device).and_then(|device| points.get(&device));
                let report = self.report(pool, shelf, &id, slot, point.map(PathBuf::as_path));
                // One that was deleted meanwhile is not a broken one.
                if folder.exists()? {
                    reports.push(report);
                }
            }
        }
        Ok(reports)
    }

    fn report(&self, pool: &super::Pool, shelf: Shelf, id: &Id, slot: Option<Slot>, point: Option<&Path>) -> Report {
        let folder = pool.folder(shelf, id);
        let mut report = Report {
            id: id.clone(),
            pool: pool.name.clone(),
            folder: folder.path().into(),
            record: None,
            pending: folder.has(Mark::Pending),
            allocated: 0,
            direct_io: slot.map(Slot::uses_direct_io),
            usage: None,
            problem: None,
        };
        let mut examine = || {
            let record = report.record.insert(folder.load()?);
            let image = folder.image().metadata().cannot(|| format!("find {}", folder.image().display()))?;
            report.allocated = allocated(&image);
            if record.content.filesystem().is_some() {
                report.usage = point.map(usage).transpose()?;
            }
            let unallocated = shelf == Shelf::Volumes && report.allocated < record.size;
            Ok(if image.len() < record.size {
                Some(format!("{} has been cut short; restore it from a backup", folder.image().display()))
            } else if slot.is_some_and(|slot| ext4_errors(slot) > 0) {
                Some("the file system has recorded errors; stop its pods, and the next mount checks it".into())
            } else if unallocated && self.room.space(pool)?.available == 0 {
                let path = pool.path.display();
                Some(format!(
                    "the volume is not fully allocated and its pool is full, so writes may \
                     fail; free space in {path}"
                ))
            } else {
                None
            })
        };
        report.problem = examine().unwrap_or_else(|error: crate::Error| Some(error.to_string()));
        report
    }

    /// Takes back any space that thick volumes have lost, as when a pod zeroes part of a raw device.
    pub fn keep_allocated(&self) -> Result<()> {
        for pool in &self.pools {
            for id in pool.list(Shelf::Volumes)? {
                let Some(_lock) = self.locks.take_within(Duration::ZERO, Shelf::Volumes, &id) else {
                    continue;
                };
                if let Ok(Some(volume)) = self.find(Shelf::Volumes, &id)
                    && !volume.record.thin
                {
                    volume.refill();
                    self.room.count(pool, &volume.folder.image(), volume.record.size);
                }
            }
        }
        Ok(())
    }
}

impl Entry<'_> {
    pub(super) fn refill(&self) {
        let image = self.folder.image();
        // Lengthening an image that was cut short would hide the loss.
        if image.metadata().is_ok_and(|file| file.len() >= self.record.size && allocated(&file) < self.record.size) {
            self.tolerate(Image::open(&image).and_then(|image| image.extend(self.record.size, self.record.thin)));
        }
    }
}

fn usage(point: &Path) -> Result<(Usage, Usage)> {
    // A file system that has shut down still answers statvfs, but not stat.
    let status = rustix::fs::stat(point).and_then(|_| rustix::fs::statvfs(point));
    let status = status.cannot(|| format!("read the file system at {}", point.display()))?;
    let usage = |total: u64, free: u64, available: u64, unit: u64| Usage {
        total: total * unit,
        used: total.saturating_sub(free) * unit,
        available: available * unit,
    };
    Ok((
        usage(status.f_blocks, status.f_bfree, status.f_bavail, status.f_frsize),
        usage(status.f_files, status.f_ffree, status.f_ffree, 1),
    ))
}
