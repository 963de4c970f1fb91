//! The node's kernel and tools. Everything here blocks.

pub mod filesystem;
pub mod image;
pub mod loop_device;
pub mod mount;
pub mod sys;

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use backon::ConstantBuilder;

use crate::Result;
use crate::error::Context;

/// Five seconds of retries, for things that udev, a scrape or an ending process holds for a moment.
pub const BRIEFLY: ConstantBuilder = ConstantBuilder::new().with_delay(Duration::from_millis(20)).with_max_times(250);

pub fn open(path: &Path) -> Result<File> {
    File::open(path).cannot(|| format!("open {}", path.display()))
}

/// Makes a file's contents, or a folder's entries, durable.
pub fn sync(path: &Path) -> Result<()> {
    open(path)?.sync_all().cannot(|| format!("write {} to disk", path.display()))
}

/// Turns "not found" into `None`.
pub fn found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
