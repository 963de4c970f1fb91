//! Loop devices, which are always found by their backing file: numbers change hands.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use backon::BlockingRetryable;
use linux_raw_sys::loop_device::loop_info64;
use rustix::fs::{CWD, Dev, FileType, Mode, OFlags};
use rustix::io::Errno;

use super::{BRIEFLY, found, open, sys};
use crate::error::Context;
use crate::{Kind, Result};

/// The driver changes settings that outlive an attachment, so it adds devices of its own, far above
/// those that the kernel hands to other programs, and removes them after use.
const NUMBERS: std::ops::Range<usize> = 7000..32_000;
const CONTROL: &str = "/dev/loop-control";

/// The place of a loop device in `/dev` and `/sys`.
#[derive(Clone, Copy, Debug)]
pub struct Slot(usize);

impl Slot {
    /// Every attached device, with the [`tail`] of its backing file.
    pub fn attached() -> Result<Vec<(Self, PathBuf)>> {
        let devices = fs::read_dir("/sys/block").cannot(|| "list /sys/block")?;
        let slots = devices.filter_map(|entry| entry.ok()?.file_name().to_str()?.strip_prefix("loop")?.parse().ok());
        Ok(slots.map(Self).filter_map(|slot| Some((slot, slot.backing()?))).collect())
    }

    /// The loop device with this major and minor number, if it is one.
    pub fn of(device: Dev) -> Option<Self> {
        let (major, minor) = (rustix::fs::major(device), rustix::fs::minor(device));
        let link = fs::read_link(format!("/sys/dev/block/{major}:{minor}")).ok()?;
        link.file_name()?.to_str()?.strip_prefix("loop")?.parse().ok().map(Self)
    }

    pub fn name(self) -> String {
        format!("loop{}", self.0)
    }

    pub fn path(self) -> PathBuf {
        Path::new("/dev").join(self.name())
    }

    pub fn device(self) -> Option<Dev> {
        super::mount::parse_device(&self.setting("dev")?)
    }

    pub fn backing(self) -> Option<PathBuf> {
        let path = fs::read(self.sysfs("loop/backing_file")).ok()?;
        Some(tail(Path::new(OsStr::from_bytes(path.trim_ascii_end()))))
    }

    pub fn uses_direct_io(self) -> bool {
        self.setting("loop/dio").as_deref() == Some("1")
    }

    fn sysfs(self, file: &str) -> PathBuf {
        Path::new("/sys/block").join(self.name()).join(file)
    }

    fn setting(self, file: &str) -> Option<String> {
        Some(fs::read_to_string(self.sysfs(file)).ok()?.trim().into())
    }

    fn set(self, file: &str, value: &str) -> Result<()> {
        if self.setting(file).as_deref() == Some(value) {
            return Ok(());
        }
        fs::write(self.sysfs(file), value).cannot(|| format!("set {}", self.sysfs(file).display()))
    }

    fn open(self, access: OFlags) -> rustix::io::Result<File> {
        // Where the node is itself a container, its /dev does not learn of new devices.
        if !self.path().exists() {
            let device = self.device().ok_or(Errno::NOENT)?;
            match rustix::fs::mknodat(CWD, self.path(), FileType::BlockDevice, Mode::RUSR | Mode::WUSR, device) {
                Ok(()) | Err(Errno::EXIST) => {}
                Err(errno) => return Err(errno),
            }
        }
        rustix::fs::open(self.path(), access | OFlags::CLOEXEC, Mode::empty()).map(File::from)
    }
}

/// The end of an image's path. The kernel shows the start as some other container saw it.
pub fn tail(image: &Path) -> PathBuf {
    image.iter().skip(image.iter().count().saturating_sub(3)).collect()
}

/// How to attach an image.
#[derive(Clone, Copy)]
pub struct Attachment {
    pub sector_size: u32,
    pub read_only: bool,
    /// Whether the kernel detaches the device when its last user goes, so that no crash can leak it.
    pub autoclear: bool,
    pub discards: bool,
}

/// An attached device. It is held open, so it keeps its backing file for as long as this value lives.
pub struct LoopDevice {
    pub slot: Slot,
    file: File,
    status: loop_info64,
}

impl LoopDevice {
    /// Every device that `image` backs, whoever attached it.
    pub fn find(image: &Path) -> Result<Vec<Self>> {
        let Some(file) = found(fs::metadata(image)).cannot(|| format!("read {}", image.display()))? else {
            return Ok(Vec::new());
        };
        let (mut devices, tail) = (Vec::new(), tail(image));
        for (slot, _) in Slot::attached()?.into_iter().filter(|(_, backing)| *backing == tail) {
            match slot.open(OFlags::RDONLY).and_then(|opened| Self::new(slot, opened)) {
                Ok(device) => devices.push(device),
                Err(Errno::NXIO | Errno::NOENT) => {}
                Err(errno) => {
                    return Err(errno).cannot(|| format!("inspect {}", slot.path().display()));
                }
            }
        }
        // btrfs reports one device number to stat and may report another here; the path has matched already.
        devices.retain(|device| {
            device.status.lo_inode == file.ino()
                && (device.status.lo_device == file.dev() || rustix::fs::major(file.dev()) == 0)
        });
        Ok(devices)
    }

    /// The device that `image` backs already, or else a new one.
    pub fn ensure(image: &Path, wanted: Attachment) -> Result<Self> {
        let Some(mut device) = Self::find(image)?.into_iter().find(|device| device.is_read_only() == wanted.read_only)
        else {
            return Self::attach(image, wanted);
        };
        // A detach that found the device busy has left it to vanish under its next user.
        if !wanted.autoclear && device.status.lo_flags & sys::AUTOCLEAR != 0 {
            device.status.lo_flags &= !sys::AUTOCLEAR;
            sys::set_loop_status(&device.file, device.status).cannot(|| format!("keep {device} attached"))?;
        }
        device.reread_size()?;
        Ok(device)
    }

    fn attach(image: &Path, wanted: Attachment) -> Result<Self> {
        static CHOOSING: Mutex<()> = Mutex::new(());
        let backing = File::options().read(true).write(!wanted.read_only).custom_flags(libc::O_NOFOLLOW).open(image);
        let backing = backing.cannot(|| format!("open {}", image.display()))?;
        let control = open(Path::new(CONTROL))?;
        let flags = sys::DIRECT_IO
            | if wanted.read_only { sys::READ_ONLY } else { 0 }
            | if wanted.autoclear { sys::AUTOCLEAR } else { 0 };
        let _choosing = CHOOSING.lock();
        for slot in NUMBERS.map(Slot).filter(|slot| !slot.sysfs("loop").exists()) {
            // A device left by a crash may refuse discards, and the kernel cannot undo that.
            if wanted.discards && sys::remove_loop(&control, slot.0) == Err(Errno::BUSY) {
                continue;
            }
            let attached = match sys::add_loop(&control, slot.0) {
                Ok(()) | Err(Errno::EXIST) => slot.open(OFlags::RDWR).and_then(|file| {
                    sys::configure_loop(&file, &backing, wanted.sector_size, flags)?;
                    // A device that is open for writing cannot be mounted on every kernel.
                    Self::new(slot, slot.open(OFlags::RDONLY)?)
                }),
                Err(errno) => Err(errno),
            };
            // Other nodes may share this kernel, and take or remove the device first.
            if !matches!(attached, Err(Errno::BUSY | Errno::NXIO | Errno::NOENT)) {
                return attached.cannot(|| format!("attach {} to {}", image.display(), slot.path().display()));
            }
        }
        Err(Kind::Internal.because("no loop device is free on this node"))
    }

    fn new(slot: Slot, file: File) -> rustix::io::Result<Self> {
        Ok(Self { slot, status: sys::loop_status(&file)?, file })
    }

    pub fn device(&self) -> Result<Dev> {
        Ok(self.file.metadata().cannot(|| format!("inspect {self}"))?.rdev())
    }

    pub fn is_read_only(&self) -> bool {
        self.status.lo_flags & sys::READ_ONLY != 0
    }

    /// Whether a mount, in any namespace, or a tool has claimed the device.
    pub fn is_claimed(&self) -> bool {
        self.slot.open(OFlags::RDONLY | OFlags::EXCL).is_err()
    }

    /// Keeps `fstrim` and the like from punching holes in the backing file.
    pub fn refuse_discard(&self) -> Result<()> {
        self.slot.set("queue/discard_max_bytes", "0")
    }

    pub fn reread_size(&self) -> Result<()> {
        sys::reread_loop_size(&self.file).cannot(|| format!("tell {self} its new size"))
    }

    /// Writes out what users of the raw device have left in its cache.
    pub fn flush(&self) -> Result<()> {
        self.file.sync_all().cannot(|| format!("flush {self}"))
    }

    /// The sectors written or discarded so far, or `None` while a write is under way.
    pub fn changes(&self) -> Result<Option<u64>> {
        self.slot.set("queue/iostats", "1")?;
        let field = |file, index| self.slot.setting(file)?.split_whitespace().nth(index)?.parse::<u64>().ok();
        let idle = field("inflight", 1) == Some(0);
        Ok(field("stat", 6).zip(field("stat", 13)).filter(|_| idle).map(|(written, discarded)| written + discarded))
    }

    /// Detaches and removes the device, and fails if something keeps it attached.
    pub fn detach(self) -> Result<()> {
        let (slot, backing) = (self.slot, self.slot.backing());
        sys::clear_loop(&self.file).cannot(|| format!("detach {self}"))?;
        drop(self);
        let released = || if backing.is_some() && slot.backing() == backing { Err(()) } else { Ok(()) };
        released.retry(BRIEFLY).sleep(std::thread::sleep).call().map_err(|()| {
            let device = slot.path();
            Kind::NotYet.because(format!(
                "{} is still open or mounted in some container; it detaches once that process ends",
                device.display()
            ))
        })?;
        if NUMBERS.contains(&slot.0) {
            // This fails when the next volume has taken the device, which serves as well.
            let _ = sys::remove_loop(&open(Path::new(CONTROL))?, slot.0);
        }
        Ok(())
    }
}

impl std::fmt::Display for LoopDevice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.slot.path().display().fmt(formatter)
    }
}
