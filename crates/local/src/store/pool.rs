//! The layout of a pool on disk.
//!
//! ```text
//! volumes/ID/{disk.img, meta.json}
//! snapshots/ID/{disk.img, meta.json}
//! unfinished/
//! ```
//!
//! A folder is built in `unfinished` and renamed into place, and renamed back to be deleted. So what is
//! in `volumes` and `snapshots` is always whole, and what is in `unfinished` is always rubbish.

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use backon::BlockingRetryable;

use super::record::Record;
use crate::error::Context;
use crate::handle::Id;
use crate::host::{BRIEFLY, found, open, sync};
use crate::{Kind, PoolOption, Result};

const IMAGE: &str = "disk.img";
const RECORD: &str = "meta.json";
const NEXT_RECORD: &str = "meta.json.new";
const UNFINISHED: &str = "unfinished";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shelf {
    Volumes,
    Snapshots,
}

impl Shelf {
    fn folder(self) -> &'static str {
        match self {
            Self::Volumes => "volumes",
            Self::Snapshots => "snapshots",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Volumes => "volume",
            Self::Snapshots => "snapshot",
        }
    }
}

/// An empty file beside an image.
#[derive(Clone, Copy)]
pub enum Mark {
    /// No PersistentVolume has been seen for this volume, and nothing has used it.
    Pending,
    /// The driver has frozen this volume's file system.
    Frozen,
}

impl Mark {
    fn file(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Frozen => "frozen",
        }
    }
}

pub struct Pool {
    pub name: String,
    pub path: PathBuf,
    /// Pools on one file system share its space.
    pub disk: u64,
    _lock: File,
}

impl Pool {
    /// Takes the pool for this process alone.
    pub fn open(PoolOption { name, path }: PoolOption) -> Result<Self> {
        for folder in [Shelf::Volumes.folder(), Shelf::Snapshots.folder(), UNFINISHED].map(|name| path.join(name)) {
            let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
            made.cannot(|| format!("make {} for pool {name}", folder.display()))?;
        }
        sync(&path)?;
        let lock = open(&path.join(UNFINISHED))?;
        (|| lock.try_lock()).retry(BRIEFLY).sleep(std::thread::sleep).call().map_err(|_| {
            let path = path.display();
            Kind::Busy
                .because(format!("{path} belongs to another pool or driver; give pool {name} a folder of its own"))
        })?;
        let disk = lock.metadata().cannot(|| format!("inspect {}", path.display()))?.dev();
        Ok(Self { name, path, disk, _lock: lock })
    }

    /// Removes what a killed driver was building or deleting.
    pub fn clear_unfinished(&self) -> Result<()> {
        for shelf in [Shelf::Volumes, Shelf::Snapshots] {
            let prefix = format!("{}-", shelf.noun());
            for name in names_in(&self.path.join(UNFINISHED))? {
                if let Some(id) = name.strip_prefix(&prefix).and_then(Id::parse) {
                    self.unfinished(shelf, &id).erase()?;
                }
            }
        }
        Ok(())
    }

    pub fn list(&self, shelf: Shelf) -> Result<Vec<Id>> {
        Ok(names_in(&self.path.join(shelf.folder()))?.iter().filter_map(|name| Id::parse(name)).collect())
    }

    pub fn folder(&self, shelf: Shelf, id: &Id) -> Folder {
        Folder(self.path.join(shelf.folder()).join(id.as_str()))
    }

    fn unfinished(&self, shelf: Shelf, id: &Id) -> Folder {
        Folder(self.path.join(UNFINISHED).join(format!("{}-{id}", shelf.noun())))
    }

    /// Has `fill` build a folder out of sight, and puts it in place with the record that `fill` returns.
    pub fn add(&self, shelf: Shelf, id: &Id, fill: impl FnOnce(&Folder) -> Result<Record>) -> Result<Record> {
        let (draft, place) = (self.unfinished(shelf, id), self.folder(shelf, id));
        draft.erase()?;
        fs::create_dir(&draft.0).cannot(|| format!("make {}", draft.0.display()))?;
        let added = fill(&draft).and_then(|record| {
            draft.save(&record)?;
            rename(&draft.0, &place.0)?;
            sync(&self.path.join(shelf.folder()))?;
            Ok(record)
        });
        draft.erase()?;
        added
    }

    pub fn remove(&self, shelf: Shelf, id: &Id) -> Result<()> {
        let doomed = self.unfinished(shelf, id);
        doomed.erase()?;
        rename(&self.folder(shelf, id).0, &doomed.0)?;
        sync(&self.path.join(shelf.folder()))?;
        doomed.erase()
    }
}

/// The folder of one volume or snapshot.
pub struct Folder(PathBuf);

impl Folder {
    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn image(&self) -> PathBuf {
        self.0.join(IMAGE)
    }

    pub fn exists(&self) -> Result<bool> {
        self.0.try_exists().cannot(|| format!("inspect {}", self.0.display()))
    }

    pub fn load(&self) -> Result<Record> {
        let path = self.0.join(RECORD);
        Record::parse(&fs::read(&path).cannot(|| format!("read {}", path.display()))?, &path)
    }

    /// Replaces the record, atomically and durably.
    pub fn save(&self, record: &Record) -> Result<()> {
        let next = self.0.join(NEXT_RECORD);
        let write = || {
            let mut file = File::create(&next)?;
            file.write_all(format!("{}\n", serde_json::to_string_pretty(record)?).as_bytes())?;
            file.sync_all()
        };
        write().cannot(|| format!("write {}", next.display()))?;
        rename(&next, &self.0.join(RECORD))?;
        sync(&self.0)
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.0.join(mark.file()).exists()
    }

    pub fn mark(&self, mark: Mark) -> Result<()> {
        let path = self.0.join(mark.file());
        File::create(&path).map(drop).cannot(|| format!("write {}", path.display()))
    }

    pub fn unmark(&self, mark: Mark) -> Result<()> {
        let path = self.0.join(mark.file());
        match found(fs::remove_file(&path)).cannot(|| format!("remove {}", path.display()))? {
            Some(()) => sync(&self.0),
            None => Ok(()),
        }
    }

    /// Removes the driver's own files, and the folder unless someone has put others in it.
    fn erase(&self) -> Result<()> {
        let files = [IMAGE, RECORD, NEXT_RECORD, Mark::Pending.file(), Mark::Frozen.file()];
        let erased = files.iter().try_for_each(|file| found(fs::remove_file(self.0.join(file))).map(drop));
        erased.cannot(|| format!("remove {}", self.0.display()))?;
        if let Err(error) = found(fs::remove_dir(&self.0)) {
            tracing::warn!("{} is kept: {error}", self.0.display());
        }
        Ok(())
    }
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).cannot(|| format!("rename {} to {}", from.display(), to.display()))
}

fn names_in(folder: &Path) -> Result<Vec<String>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let entries = entries.cannot(|| format!("list {}", folder.display()))?;
    Ok(entries.into_iter().filter_map(|entry| entry.file_name().into_string().ok()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_start_clears_only_the_drivers_own_rubbish() {
        let root = tempfile::tempdir().unwrap();
        let files = ["volume-a/disk.img", "snapshot-b/meta.json", "volume-c/notes.txt", "thesis/disk.img"];
        let files = files.map(|file| root.path().join(UNFINISHED).join(file));
        for file in &files {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        let pool = Pool::open(PoolOption { name: "default".into(), path: root.path().into() }).unwrap();
        pool.clear_unfinished().unwrap();
        assert_eq!(files.map(|file| file.exists()), [false, false, true, true]);
    }
}
