//! Mounts, as this process sees them. They reach the node through Bidirectional propagation.

use std::ffi::{CString, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use backon::BlockingRetryable;
use rustix::fs::{AtFlags, CWD, Dev, FileType, StatVfsMountFlags, StatxAttributes, StatxFlags, makedev};
use rustix::io::Errno;
use rustix::mount::{MountFlags, MoveMountFlags, OpenTreeFlags, UnmountFlags};

use super::{BRIEFLY, sys};
use crate::error::Context;
use crate::{Kind, Result};

/// The options that `mount` turns into flags: the name that sets each, and the one that clears it.
const FLAGS: [(&str, &str, MountFlags); 11] = [
    ("ro", "rw", MountFlags::RDONLY),
    ("nosuid", "suid", MountFlags::NOSUID),
    ("nodev", "dev", MountFlags::NODEV),
    ("noexec", "exec", MountFlags::NOEXEC),
    ("sync", "async", MountFlags::SYNCHRONOUS),
    ("dirsync", "nodirsync", MountFlags::DIRSYNC),
    ("noatime", "atime", MountFlags::NOATIME),
    ("nodiratime", "diratime", MountFlags::NODIRATIME),
    ("relatime", "norelatime", MountFlags::RELATIME),
    ("strictatime", "nostrictatime", MountFlags::STRICTATIME),
    ("lazytime", "nolazytime", MountFlags::LAZYTIME),
];

#[derive(Debug, PartialEq, Eq)]
pub struct Mount {
    pub device: Dev,
    /// The part of the file system that the mount shows.
    pub root: PathBuf,
    pub point: PathBuf,
}

pub fn table() -> Result<Vec<Mount>> {
    let table = std::fs::read("/proc/thread-self/mountinfo").cannot(|| "read the mount table")?;
    Ok(table.split(|byte| *byte == b'\n').filter_map(parse_line).collect())
}

/// Every place where the whole file system on `device` is mounted.
pub fn points_of(device: Dev) -> Result<Vec<PathBuf>> {
    let whole = table()?.into_iter().filter(|mount| mount.device == device && mount.root == Path::new("/"));
    Ok(whole.map(|mount| mount.point).collect())
}

fn parse_line(line: &[u8]) -> Option<Mount> {
    let mut fields = line.split(|byte| *byte == b' ').skip(2);
    let device = parse_device(str::from_utf8(fields.next()?).ok()?)?;
    Some(Mount { device, root: unescape(fields.next()?)?, point: unescape(fields.next()?)? })
}

pub fn parse_device(text: &str) -> Option<Dev> {
    let (major, minor) = text.split_once(':')?;
    Some(makedev(major.parse().ok()?, minor.parse().ok()?))
}

/// The kernel writes white space and backslashes as a backslash and three octal digits.
fn unescape(field: &[u8]) -> Option<PathBuf> {
    let mut parts = field.split(|byte| *byte == b'\\');
    let mut path = parts.next()?.to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(3)?;
        path.push(u8::from_str_radix(str::from_utf8(digits).ok()?, 8).ok()?);
        path.extend(rest);
    }
    Some(OsString::from_vec(path).into())
}

/// The device mounted at exactly `path`: the one under a file system, or a raw one bound there.
pub fn device_at(path: &Path) -> Result<Option<Dev>> {
    let status = match rustix::fs::statx(CWD, path, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::TYPE) {
        Err(Errno::NOENT) => return Ok(None),
        other => other.cannot(|| format!("inspect {}", path.display()))?,
    };
    Ok(status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT).then(|| {
        match FileType::from_raw_mode(status.stx_mode.into()) {
            FileType::BlockDevice => makedev(status.stx_rdev_major, status.stx_rdev_minor),
            _ => makedev(status.stx_dev_major, status.stx_dev_minor),
        }
    }))
}

pub fn mount(device: &Path, point: &Path, filesystem: &str, options: &[&str]) -> Result<()> {
    let (flags, data) = split_options(options);
    let data = CString::new(data).map_err(|_| Kind::Invalid.because("a mount option holds a NUL character"))?;
    match rustix::mount::mount(device, point, filesystem, flags, data.as_c_str()) {
        // The options themselves may hold secrets.
        Err(Errno::INVAL) => Err(Kind::Invalid.because(format!(
            "the kernel refuses to mount {} as {filesystem}; check the PersistentVolume's mountOptions, \
             and the node's kernel log for the reason",
            device.display()
        ))),
        other => other.cannot(|| format!("mount {} as {filesystem} at {}", device.display(), point.display())),
    }
}

/// Separates the flags from the options that are the file system's own.
fn split_options(options: &[&str]) -> (MountFlags, String) {
    let (mut flags, mut data) = (MountFlags::empty(), Vec::new());
    // An SELinux context has commas inside its quotes.
    let options = options.iter().flat_map(|list| list.splitn(if list.contains('"') { 1 } else { usize::MAX }, ','));
    for option in options.map(str::trim).filter(|option| !matches!(*option, "" | "defaults")) {
        match FLAGS.iter().find(|(set, clear, _)| option == *set || option == *clear) {
            Some((set, _, flag)) => flags.set(*flag, option == *set),
            None => data.push(option),
        }
    }
    (flags, data.join(","))
}

/// Binds in one step: a later remount as read-only would not propagate to the node.
pub fn bind(source: &Path, target: &Path, read_only: bool) -> Result<()> {
    let bind = || {
        let copy =
            rustix::mount::open_tree(CWD, source, OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC)?;
        if read_only {
            sys::make_read_only(&copy)?;
        }
        rustix::mount::move_mount(&copy, "", CWD, target, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)
    };
    bind().cannot(|| format!("bind {} to {}", source.display(), target.display()))
}

pub fn is_read_only(point: &Path) -> Result<bool> {
    let status = rustix::fs::statvfs(point).cannot(|| format!("inspect {}", point.display()))?;
    Ok(status.f_flag.contains(StatVfsMountFlags::RDONLY))
}

/// Each pod network has a sysfs of its own. Where the pause container mounted it first, it is read-only
/// even in a privileged container, and the settings of loop devices are in it.
pub fn make_sysfs_writable() -> Result<()> {
    if !is_read_only(Path::new("/sys"))? {
        return Ok(());
    }
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    rustix::mount::mount_remount("/sys", flags, "").cannot(|| "make /sys writable")
}

/// Leaves nothing mounted at `point`. It never looks inside, which a failed file system would refuse.
pub fn unmount(point: &Path) -> Result<()> {
    let once = || rustix::mount::unmount(point, UnmountFlags::NOFOLLOW);
    loop {
        match once.retry(BRIEFLY).sleep(std::thread::sleep).when(|errno| *errno == Errno::BUSY).call() {
            Ok(()) => {}
            Err(Errno::INVAL | Errno::NOENT) => return Ok(()),
            Err(errno) => return Err(errno).cannot(|| format!("unmount {}", point.display())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_mount_with_escapes() {
        let mount = parse_line(br"36 35 7:7000 /a\134b /mnt/my\040disk rw shared:1 - ext4 /dev/loop7000 rw");
        assert_eq!(mount, Some(Mount { device: makedev(7, 7000), root: r"/a\b".into(), point: "/mnt/my disk".into() }));
    }

    #[test]
    fn later_flags_win_and_the_rest_is_data() {
        let context = r#"context="system_u:object_r:container_file_t:s0:c1,ro""#;
        let (flags, data) = split_options(&["ro", "noatime, commit=30", "defaults", "rw", context]);
        assert_eq!((flags, data), (MountFlags::NOATIME, format!("commit=30,{context}")));
    }
}
