//! Tar files that depend on nothing but their content, so that builds can be repeated.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::{Compression, write::GzEncoder};
use tar::{EntryType, Header};

pub fn gzip(content: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content)?;
    Ok(encoder.finish()?)
}

pub struct Tarball {
    tar: tar::Builder<Vec<u8>>,
    folders: BTreeSet<PathBuf>,
}

impl Tarball {
    pub fn new() -> Self {
        Self { tar: tar::Builder::new(Vec::new()), folders: BTreeSet::from([PathBuf::new()]) }
    }

    pub fn folder(&mut self, path: impl AsRef<Path>, mode: u32) -> Result<()> {
        let path = path.as_ref();
        if self.folders.insert(path.to_owned()) {
            let mut header = self.header(path, EntryType::Directory, mode)?;
            self.tar.append_data(&mut header, path, std::io::empty())?;
        }
        Ok(())
    }

    pub fn file(&mut self, path: impl AsRef<Path>, mode: u32, content: &[u8]) -> Result<()> {
        let mut header = self.header(path.as_ref(), EntryType::Regular, mode)?;
        header.set_size(content.len() as u64);
        Ok(self.tar.append_data(&mut header, path, content)?)
    }

    pub fn copy(&mut self, path: impl AsRef<Path>, mode: u32, from: &Path) -> Result<()> {
        let content = std::fs::read(from).with_context(|| format!("cannot read {}", from.display()))?;
        self.file(path, mode, &content)
    }

    pub fn link(&mut self, path: impl AsRef<Path>, target: &str) -> Result<()> {
        let mut header = self.header(path.as_ref(), EntryType::Symlink, 0o777)?;
        Ok(self.tar.append_link(&mut header, path, target)?)
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        Ok(self.tar.into_inner()?)
    }

    /// Adds the folders that lead to `path`, and starts its entry.
    fn header(&mut self, path: &Path, kind: EntryType, mode: u32) -> Result<Header> {
        if let Some(parent) = path.parent() {
            self.folder(parent, 0o755)?;
        }
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_size(0);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(0);
        Ok(header)
    }
}
