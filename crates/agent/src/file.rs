//! Files that other containers read while they are being replaced.

use std::io::Write;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::Error;

/// A reader sees the old content or the new, never a part. Only this user may read it.
pub(crate) fn replace(path: &Path, content: &str) -> Result<(), Error> {
    let write = || {
        let path = std::path::absolute(path)?;
        let mut file = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        file.write_all(content.as_bytes())?;
        file.persist(&path)?;
        Ok(())
    };
    write().map_err(|error| Error::Write { path: path.to_owned(), error })
}
