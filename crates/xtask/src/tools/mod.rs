//! Programs that the sandbox and the image need, downloaded once into the build folder.

pub mod conda;
pub mod debian;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::workspace;

/// `target/tools`, which may be a symbolic link, or wherever `DUNNAGE_TOOLS` points.
pub fn dir() -> Result<PathBuf> {
    let default = || workspace::target().join("tools");
    let dir = std::env::var_os("DUNNAGE_TOOLS").map_or_else(default, PathBuf::from);
    fs::create_dir_all(&dir).with_context(|| format!("cannot make {}", dir.display()))?;
    Ok(dir.canonicalize()?)
}

/// The folder `name`, which `make` fills the first time. Runs side by side make it once, and one
/// that was interrupted starts afresh.
pub fn cached(name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let tools = dir()?;
    let folder = tools.join(name);
    let complete = folder.join(".complete");
    if complete.exists() {
        return Ok(folder);
    }
    let lock = File::create(tools.join(format!(".{name}.lock")))?;
    lock.lock()?;
    if !complete.exists() {
        eprintln!("Preparing {name} (first run only)");
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir(&folder)?;
        make(&folder).with_context(|| format!("cannot prepare {}", folder.display()))?;
        File::create(complete)?;
    }
    Ok(folder)
}

/// A name for [`cached`] that changes whenever its recipe does.
pub fn versioned(name: &str, recipe: &str) -> String {
    format!("{name}-{}", hex::encode(&Sha256::digest(recipe)[..4]))
}
