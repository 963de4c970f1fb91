//! The files found so far, within the limits.

use std::collections::BTreeMap;
use std::io::{self, Read};

use dunnage_manifest::limits::FILE_BYTES;
use dunnage_manifest::{Problem, Source, is_manifest_name};
use dunnage_stack::Files;
use dunnage_stack::payload::is_payload_file;

/// A whole OpenShift release has about a thousand files, of some 30 MiB in all.
const FILES: usize = 20_000;
const TOTAL_BYTES: usize = 256 << 20;

/// Which files are of use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Payload,
    /// Manifests, or a driver's description.
    Manifests,
}

#[derive(Clone)]
pub(super) struct Tree {
    pub content: Content,
    files: BTreeMap<String, Vec<u8>>,
    /// What was ever added, so that replacing files cannot go on without end.
    files_read: usize,
    bytes_read: usize,
}

impl Tree {
    pub fn new(content: Content) -> Self {
        Self { content, files: BTreeMap::new(), files_read: 0, bytes_read: 0 }
    }

    pub fn wants(&self, path: &str) -> bool {
        match self.content {
            Content::Payload => is_payload_file(path),
            Content::Manifests => is_manifest_name(path) && !path.split('/').any(|part| part.starts_with('.')),
        }
    }

    pub fn add(&mut self, path: &str, content: impl Read) -> io::Result<()> {
        let mut bytes = Vec::new();
        content.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        self.files_read += 1;
        self.bytes_read += bytes.len();
        if bytes.len() > FILE_BYTES {
            return Err(too_large(format!("{path} is larger than the limit of {} MiB", FILE_BYTES >> 20)));
        }
        if self.files_read > FILES || self.bytes_read > TOTAL_BYTES {
            return Err(too_large(format!("it is past the limit of {FILES} manifests or {} MiB", TOTAL_BYTES >> 20)));
        }
        self.files.insert(path.to_owned(), bytes);
        Ok(())
    }

    pub fn get(&self, path: &str) -> Option<&[u8]> {
        self.files.get(path).map(Vec::as_slice)
    }

    /// Removes the file or folder at `path`, but for the files that `is_spared`.
    pub fn remove(&mut self, path: &str, is_spared: impl Fn(&str) -> bool) {
        let folder = if path.is_empty() { String::new() } else { format!("{path}/") };
        let below =
            self.files.range(folder.clone()..).map(|(file, _)| file).take_while(|file| file.starts_with(&folder));
        let doomed: Vec<String> = below.cloned().chain([path.to_owned()]).filter(|file| !is_spared(file)).collect();
        doomed.iter().for_each(|file| _ = self.files.remove(file));
    }

    /// Messages will call each file `origin/path`.
    pub fn into_files(self, origin: &str) -> Result<Files, Problem> {
        let origin = origin.trim_end_matches('/');
        let decode = |(path, bytes): (String, Vec<u8>)| {
            Source::from_reader(format!("{origin}/{path}"), bytes.as_slice()).map(|source| (path, source))
        };
        self.files.into_iter().map(decode).collect()
    }
}

pub(super) fn too_large(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

/// A path from an archive, relative to its root.
pub(super) fn inside(path: &str) -> io::Result<String> {
    let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.contains(&"..") {
        return Err(io::Error::other(format!("the path {path:?} leaves the archive's folder")));
    }
    Ok(parts.join("/"))
}
