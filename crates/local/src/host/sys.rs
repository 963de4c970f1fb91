//! The system calls that rustix does not wrap. This is the crate's only unsafe code.
#![allow(unsafe_code)]

use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};

use linux_raw_sys::general::{MOUNT_ATTR_RDONLY, mount_attr};
use linux_raw_sys::ioctl::{FIFREEZE, FITHAW};
use linux_raw_sys::loop_device::{self as raw, loop_config, loop_info64};
use rustix::io::{Errno, Result};
use rustix::ioctl::{Getter, IntegerSetter, Opcode, Setter, ioctl, opcode};

pub const AUTOCLEAR: u32 = raw::LO_FLAGS_AUTOCLEAR as u32;
pub const DIRECT_IO: u32 = raw::LO_FLAGS_DIRECT_IO as u32;
pub const READ_ONLY: u32 = raw::LO_FLAGS_READ_ONLY as u32;

pub fn add_loop(control: &File, number: usize) -> Result<()> {
    with_integer::<{ raw::LOOP_CTL_ADD as Opcode }>(control, number)
}

/// Fails with `BUSY` while the device is attached or open.
pub fn remove_loop(control: &File, number: usize) -> Result<()> {
    with_integer::<{ raw::LOOP_CTL_REMOVE as Opcode }>(control, number)
}

/// Succeeds on a busy device too, which then detaches when its last user closes it.
pub fn clear_loop(device: &File) -> Result<()> {
    with_integer::<{ raw::LOOP_CLR_FD as Opcode }>(device, 0)
}

pub fn reread_loop_size(device: &File) -> Result<()> {
    with_integer::<{ raw::LOOP_SET_CAPACITY as Opcode }>(device, 0)
}

pub fn freeze(folder: &File) -> Result<()> {
    with_integer::<{ FIFREEZE as Opcode }>(folder, 0)
}

pub fn thaw(folder: &File) -> Result<()> {
    with_integer::<{ FITHAW as Opcode }>(folder, 0)
}

fn with_integer<const OPCODE: Opcode>(file: &File, value: usize) -> Result<()> {
    // SAFETY: each opcode above takes an integer or ignores its argument.
    unsafe { ioctl(file, IntegerSetter::<OPCODE>::new_usize(value)) }
}

pub fn configure_loop(device: &File, backing: &File, sector_size: u32, flags: u32) -> Result<()> {
    // SAFETY: the struct holds only integers, and zero is the kernel's default for each.
    let mut config: loop_config = unsafe { std::mem::zeroed() };
    config.fd = backing.as_raw_fd().cast_unsigned();
    config.block_size = sector_size;
    config.info.lo_flags = flags;
    // SAFETY: LOOP_CONFIGURE reads one `loop_config`.
    unsafe { ioctl(device, Setter::<{ raw::LOOP_CONFIGURE as Opcode }, _>::new(config)) }
}

pub fn loop_status(device: &File) -> Result<loop_info64> {
    // SAFETY: LOOP_GET_STATUS64 fills one `loop_info64`.
    unsafe { ioctl(device, Getter::<{ raw::LOOP_GET_STATUS64 as Opcode }, loop_info64>::new()) }
}

pub fn set_loop_status(device: &File, status: loop_info64) -> Result<()> {
    // SAFETY: LOOP_SET_STATUS64 reads one `loop_info64`.
    unsafe { ioctl(device, Setter::<{ raw::LOOP_SET_STATUS64 as Opcode }, _>::new(status)) }
}

/// Also rewrites the spare superblocks, even when the size is right already. `xfs_growfs` would skip
/// that, and leave those that a crash had missed to outvote the true one in a later repair.
pub fn grow_xfs(root: &File, blocks: u64) -> Result<()> {
    #[repr(C)]
    struct Request {
        blocks: u64,
        inode_percent: u32,
    }
    const GROW_DATA: Opcode = opcode::write::<Request>(b'X', 110);
    // SAFETY: XFS_IOC_FSGROWFSDATA reads one `Request`.
    unsafe { ioctl(root, Setter::<GROW_DATA, _>::new(Request { blocks, inode_percent: 25 })) }
}

/// Makes a mount that is not yet attached read-only.
pub fn make_read_only(mount: &OwnedFd) -> Result<()> {
    let change = mount_attr { attr_set: MOUNT_ATTR_RDONLY.into(), attr_clr: 0, propagation: 0, userns_fd: 0 };
    let (fd, size) = (mount.as_raw_fd(), size_of::<mount_attr>());
    // SAFETY: the path is a C string, and the kernel reads `size` bytes of `change`.
    match unsafe {
        libc::syscall(libc::SYS_mount_setattr, fd, c"".as_ptr(), libc::AT_EMPTY_PATH, &raw const change, size)
    } {
        0 => Ok(()),
        _ => Err(Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::IO)),
    }
}
