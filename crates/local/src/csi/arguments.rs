//! From the fields of requests to the store's types.

use std::path::Path;

use super::messages::{CapacityRange, Mode, VolumeCapability};
use crate::handle::{Handle, Id};
use crate::host::filesystem::Filesystem;
use crate::store::{Access, Size};
use crate::{Error, Kind, Result};

pub fn missing(field: &str) -> Error {
    Kind::Invalid.because(format!("the request has no {field}"))
}

pub fn required<'a>(field: &str, value: &'a str) -> Result<&'a str> {
    if value.is_empty() { Err(missing(field)) } else { Ok(value) }
}

/// The node in a handle is not checked, so that a pool can move to a node with another name. A handle
/// that the driver never made gives an id that it will not find.
pub fn id(handle: &str) -> Result<Id> {
    let unknown = || Id::for_name(&format!("unknown {handle}"));
    Ok(Handle::parse(required("volume or snapshot id", handle)?).map_or_else(unknown, |handle| handle.id))
}

pub fn path<'a>(field: &str, value: &'a str) -> Result<&'a Path> {
    let path = Path::new(required(field, value)?);
    path.is_absolute().then_some(path).ok_or_else(|| Kind::Invalid.because(format!("the {field} is not absolute")))
}

pub fn size(range: Option<&CapacityRange>) -> Result<Size> {
    let bytes = |value: i64| u64::try_from(value).map_err(|_| Kind::Invalid.because("a size is negative"));
    let (least, most) = range.map_or((0, 0), |range| (range.required_bytes, range.limit_bytes));
    Ok(Size { least: bytes(least)?, most: Some(bytes(most)?).filter(|most| *most > 0) })
}

pub fn access(capability: Option<&VolumeCapability>) -> Result<(Access, Mode)> {
    let capability = capability.ok_or_else(|| missing("volume capability"))?;
    let mode = match capability.access_mode.as_ref().map_or(Mode::Unknown, |access| access.mode()) {
        Mode::Unknown => return Err(missing("access mode")),
        Mode::MultiNodeReaderOnly | Mode::MultiNodeSingleWriter | Mode::MultiNodeMultiWriter => {
            return Err(Kind::Invalid.because("a local volume serves one node; use ReadWriteOnce or ReadWriteOncePod"));
        }
        mode => mode,
    };
    match (&capability.block, &capability.mount) {
        (Some(_), None) => Ok((Access::Block, mode)),
        (None, Some(mount)) => {
            let filesystem = (!mount.fs_type.is_empty()).then(|| Filesystem::parse(&mount.fs_type)).transpose()?;
            Ok((Access::Mount { filesystem, options: mount.mount_flags.clone() }, mode))
        }
        _ => Err(missing("access type")),
    }
}
