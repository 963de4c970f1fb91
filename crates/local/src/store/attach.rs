//! Staging a volume on its node, and publishing it to pods.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use super::pool::Mark;
use super::{Content, Entry, Shelf, Store};
use crate::error::Context;
use crate::handle::Id;
use crate::host::filesystem::Filesystem;
use crate::host::loop_device::{Attachment, LoopDevice};
use crate::host::{found, mount};
use crate::{Kind, Result};

/// How a caller means to use a volume.
pub enum Access {
    Block,
    Mount { filesystem: Option<Filesystem>, options: Vec<String> },
}

impl Access {
    pub fn check(&self, content: Content) -> Result<()> {
        let wanted = match self {
            Self::Block if content != Content::Block => Content::Block.name(),
            Self::Mount { filesystem: None, .. } if content == Content::Block => "a file system",
            Self::Mount { filesystem: Some(filesystem), .. } if content != (*filesystem).into() => filesystem.name(),
            _ => return Ok(()),
        };
        Err(Kind::NotYet.because(format!(
            "the volume is {}, not {wanted}, and is never formatted again; \
             correct the PersistentVolume's volumeMode or fsType",
            content.name()
        )))
    }
}

pub struct Publication<'a> {
    pub staging: &'a Path,
    pub target: &'a Path,
    pub access: Access,
    pub read_only: bool,
    /// ReadWriteOncePod.
    pub exclusive: bool,
}

impl Store {
    /// Attaches a volume and, if it has a file system, checks it, finishes its growth and mounts it.
    pub fn stage(&self, id: &Id, staging: &Path, access: &Access) -> Result<()> {
        self.operate("stage", Shelf::Volumes, id, || {
            let mut volume = self.entry(Shelf::Volumes, id)?;
            access.check(volume.record.content)?;
            volume.folder.unmark(Mark::Pending)?;
            let device = volume.attach(false)?;
            let (Some(filesystem), Access::Mount { options, .. }) = (volume.record.content.filesystem(), access) else {
                return Ok(());
            };
            let mounted = volume.mount(&device, filesystem, staging, options);
            if mounted.is_err() && !device.is_claimed() {
                device.detach()?;
            }
            mounted
        })
    }

    /// Unmounts a volume and detaches its devices, and fails while anything keeps one attached.
    pub fn unstage(&self, id: &Id, staging: &Path) -> Result<()> {
        self.operate("unstage", Shelf::Volumes, id, || {
            // Even a volume whose record is lost has to let its pod go.
            let image = self.locate(Shelf::Volumes, id)?.map(|(_, folder)| folder.image());
            let devices = image.map(|image| LoopDevice::find(&image)).transpose()?.unwrap_or_default();
            // A bound device node does not keep its device busy, and would come to show the next volume.
            if let Some(point) = bound_at(&devices)? {
                let point = point.display();
                return Err(Kind::NotYet.because(format!("volume {id} is still published at {point}")));
            }
            mount::unmount(staging)?;
            devices.into_iter().try_for_each(LoopDevice::detach)
        })
    }

    pub fn publish(&self, id: &Id, publication: &Publication) -> Result<()> {
        self.operate("publish", Shelf::Volumes, id, || {
            let volume = self.entry(Shelf::Volumes, id)?;
            publication.access.check(volume.record.content)?;
            let staged = LoopDevice::find(&volume.folder.image())?.into_iter().find(|device| !device.is_read_only());
            match (staged, &publication.access) {
                (Some(_), Access::Block) => publish_device(&volume, publication),
                (Some(device), _) if is_at(&device, publication.staging)? => publish_mount(&device, publication),
                // Binding the bare staging folder would send the pod's data to the node's own disk.
                _ => Err(Kind::NotYet.because(format!("volume {id} is not staged; start its pod again"))),
            }
        })
    }

    /// Takes no lock: a pod must be able to end while its volume is being copied.
    pub fn unpublish(&self, id: &Id, target: &Path) -> Result<()> {
        let started = std::time::Instant::now();
        let result = mount::unmount(target).and_then(|()| {
            let removed = if target.is_dir() { fs::remove_dir(target) } else { fs::remove_file(target) };
            found(removed).map(drop).cannot(|| format!("remove {}", target.display()))
        });
        self.finished("unpublish", id, started, result.as_ref().err());
        result
    }
}

impl Entry<'_> {
    fn attach(&self, read_only: bool) -> Result<LoopDevice> {
        let autoclear = self.record.content != Content::Block;
        let attachment =
            Attachment { sector_size: self.record.sector_size, read_only, autoclear, discards: self.record.thin };
        let device = LoopDevice::ensure(&self.folder.image(), attachment)?;
        if !self.record.thin {
            self.tolerate(device.refuse_discard());
        }
        if !device.slot.uses_direct_io() {
            tracing::warn!("pool {} refuses direct I/O, so volume {} is cached twice", self.pool.name, self.id);
        }
        Ok(device)
    }

    fn mount(&mut self, device: &LoopDevice, filesystem: Filesystem, point: &Path, options: &[String]) -> Result<()> {
        if !is_at(device, point)? {
            if !device.is_claimed() {
                self.prepare_unmounted(device)?;
            } else if self.record.resizing {
                return Err(Kind::Busy.because(format!("volume {} is still being grown", self.id)));
            }
            make_folder(point)?;
            filesystem.mount(device, point, options)?;
        }
        self.tolerate(filesystem.avoid_holes(device.slot));
        if self.record.needs_growth() {
            let grown = self.grow_mounted(point);
            self.tolerate(grown);
        }
        Ok(())
    }

    /// For steps whose failure is no reason to keep a pod from its data.
    pub(super) fn tolerate(&self, result: Result<()>) {
        if let Err(error) = result {
            tracing::warn!("volume {}: {error}", self.id);
        }
    }
}

/// Whether `device` is mounted at `point`. Anything else mounted there is an error.
fn is_at(device: &LoopDevice, point: &Path) -> Result<bool> {
    match mount::device_at(point)? {
        Some(other) if other != device.device()? => {
            Err(Kind::Exists.because(format!("something else is mounted at {}", point.display())))
        }
        mounted => Ok(mounted.is_some()),
    }
}

/// A place where the node of one of `devices` is bound.
fn bound_at(devices: &[LoopDevice]) -> Result<Option<PathBuf>> {
    let nodes: Vec<_> = devices.iter().map(|device| Path::new("/").join(device.slot.name())).collect();
    Ok(mount::table()?.into_iter().find(|mount| nodes.contains(&mount.root)).map(|mount| mount.point))
}

fn refuse_second_pod(first: Option<PathBuf>) -> Result<()> {
    first.map_or(Ok(()), |first| {
        Err(Kind::NotYet.because(format!("the volume is for one pod only, and is in use at {}", first.display())))
    })
}

fn publish_device(volume: &Entry, publication: &Publication) -> Result<()> {
    let Publication { target, read_only, exclusive, .. } = *publication;
    // A read-only mount of a device node does not stop writes; a read-only device does.
    let device = volume.attach(read_only)?;
    if is_at(&device, target)? {
        return Ok(());
    }
    if exclusive {
        refuse_second_pod(bound_at(&LoopDevice::find(&volume.folder.image())?)?)?;
    }
    File::options().create(true).append(true).open(target).cannot(|| format!("make {}", target.display()))?;
    mount::bind(&device.slot.path(), target, false)
}

fn publish_mount(device: &LoopDevice, publication: &Publication) -> Result<()> {
    let Publication { staging, target, read_only, exclusive, .. } = *publication;
    if is_at(device, target)? {
        return if mount::is_read_only(target)? == (read_only || mount::is_read_only(staging)?) {
            Ok(())
        } else {
            Err(Kind::Exists.because(format!("{} is published with other access", target.display())))
        };
    }
    if exclusive {
        // The table may list one mount under several paths, when the kubelet's folder is itself a bind mount.
        let points = mount::points_of(device.device()?)?;
        refuse_second_pod(points.into_iter().find(|point| point.file_name() != staging.file_name()))?;
    }
    make_folder(target)?;
    mount::bind(staging, target, read_only)
}

fn make_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o750).create(path).cannot(|| format!("make {}", path.display()))
}
