//! Snapshots, and the consistent copy behind them and behind clones.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::sync::PoisonError;

use rustix::io::Errno;

use super::pool::{Folder, Mark, Pool};
use super::{Entry, Record, Shelf, Source, Store};
use crate::error::Context;
use crate::handle::Id;
use crate::host::image::Image;
use crate::host::loop_device::LoopDevice;
use crate::host::{mount, open, sys};
use crate::{Kind, Result};

impl Store {
    /// Copies a volume, as it is at one instant, to a snapshot in the same pool.
    pub fn snapshot(&self, id: &Id, volume: &Id) -> Result<Record> {
        let source = Some(Source::Volume(volume.clone()));
        self.operate("snapshot", Shelf::Snapshots, id, || match self.find(Shelf::Snapshots, id)? {
            Some(existing) if existing.record.source == source => Ok(existing.record),
            Some(_) => Err(Kind::Exists.because(format!("snapshot {id} exists and is of another volume"))),
            None => {
                let _volume = self.locks.take(Shelf::Volumes, volume)?;
                let volume = self.entry(Shelf::Volumes, volume)?;
                self.add(volume.pool, Shelf::Snapshots, id, |_, image| {
                    let created = jiff::Timestamp::now();
                    self.fill_snapshot(&volume, image)?;
                    Ok(Record { created, source, ..volume.record.clone() })
                })
            }
        })
    }

    /// Nothing writes to a snapshot, so it takes only the space of its data.
    fn fill_snapshot(&self, volume: &Entry, image: &Image) -> Result<()> {
        // What is still in the volume's cache belongs in the count.
        if let Some(root) = mounted_root(writer(&volume.folder)?.as_ref())? {
            rustix::fs::syncfs(root).cannot(|| format!("flush volume {}", volume.id))?;
        }
        let data = Image::open(&volume.folder.image())?.data()?.iter().map(|range| range.end - range.start).sum();
        self.room.admit(volume.pool, data, image.path(), data)?;
        self.copy(volume, image, true)?;
        image.extend(volume.record.size, true)
    }

    /// Fills `copy` with what `source`, which the caller has locked, holds at one instant.
    pub(super) fn copy(&self, source: &Entry, copy: &Image, thin: bool) -> Result<()> {
        let original = Image::open(&source.folder.image())?;
        let device = writer(&source.folder)?;
        let frozen = self.freeze(&source.folder, device.as_ref())?;
        device.as_ref().map(LoopDevice::flush).transpose()?;
        let shared = copy.reflink(&original)?;
        if !shared {
            match &device {
                Some(device) if frozen.is_none() => copy_while_idle(source.id, device, &original, copy)?,
                _ => copy.copy(&original)?,
            }
        }
        drop(frozen);
        if shared && !(thin && source.record.thin) { copy.unshare() } else { Ok(()) }
    }

    /// Stops writes to the volume's file system, if it is mounted and nobody else has frozen it.
    fn freeze<'a>(&'a self, folder: &'a Folder, device: Option<&LoopDevice>) -> Result<Option<Frozen<'a>>> {
        let Some(root) = mounted_root(device)? else { return Ok(None) };
        let _freezer = self.freezer.read();
        folder.mark(Mark::Frozen)?;
        match sys::freeze(&root) {
            Ok(()) => Ok(Some(Frozen { store: self, folder, root })),
            Err(errno) => {
                folder.unmark(Mark::Frozen)?;
                if errno == Errno::BUSY { Ok(None) } else { Err(errno).cannot(|| "freeze the volume") }
            }
        }
    }

    /// Thaws every volume before the process ends. Copies under way never finish after this.
    pub fn stop(&self) -> Result<()> {
        std::mem::forget(self.freezer.write().unwrap_or_else(PoisonError::into_inner));
        self.pools.iter().try_for_each(thaw_all)
    }
}

struct Frozen<'a> {
    store: &'a Store,
    folder: &'a Folder,
    root: File,
}

impl Drop for Frozen<'_> {
    fn drop(&mut self) {
        let _freezer = self.store.freezer.read();
        if let Err(error) = thaw(self.folder, Some(&self.root)) {
            tracing::error!("{error}");
        }
    }
}

/// Thaws what this driver froze, and leaves alone what a backup tool did.
pub(super) fn thaw_all(pool: &Pool) -> Result<()> {
    let folders = pool.list(Shelf::Volumes)?.into_iter().map(|id| pool.folder(Shelf::Volumes, &id));
    for folder in folders.filter(|folder| folder.has(Mark::Frozen)) {
        let root = writer(&folder).and_then(|device| mounted_root(device.as_ref()));
        match root.and_then(|root| thaw(&folder, root.as_ref())) {
            Ok(()) => tracing::info!("thawed {}", folder.path().display()),
            Err(error) => tracing::error!("{error}"),
        }
    }
    Ok(())
}

fn thaw(folder: &Folder, root: Option<&File>) -> Result<()> {
    match root.map_or(Ok(()), sys::thaw) {
        Ok(()) | Err(Errno::INVAL) => folder.unmark(Mark::Frozen),
        Err(errno) => Err(errno).cannot(|| format!("thaw {}", folder.path().display())),
    }
}

/// A raw device cannot be frozen, so its copy stands only if nothing was written meanwhile.
fn copy_while_idle(id: &Id, device: &LoopDevice, original: &Image, copy: &Image) -> Result<()> {
    if let Some(before) = device.changes()? {
        copy.copy(original)?;
        if device.changes()? == Some(before) {
            return Ok(());
        }
    }
    Err(Kind::Busy.because(format!(
        "volume {id} was written to while it was copied; pause its writer, or use a pool on XFS or btrfs, \
         where a copy takes one step"
    )))
}

/// The device through which the volume can be changed.
fn writer(folder: &Folder) -> Result<Option<LoopDevice>> {
    Ok(LoopDevice::find(&folder.image())?.into_iter().find(|device| !device.is_read_only()))
}

/// The root of the file system on `device`. The check keeps a freeze from ever reaching the node's own disk.
fn mounted_root(device: Option<&LoopDevice>) -> Result<Option<File>> {
    let Some(number) = device.map(LoopDevice::device).transpose()? else { return Ok(None) };
    let mut roots = mount::points_of(number)?.into_iter().filter_map(|point| open(&point).ok());
    Ok(roots.find(|root| root.metadata().is_ok_and(|root| root.dev() == number)))
}
