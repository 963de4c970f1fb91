//! Temporary folders of Stacks and manifests.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// The text of a Stack. `spec` is YAML, and may be indented as a whole.
pub fn stack(name: &str, spec: &str) -> String {
    let spec: String = spec.lines().map(|line| format!("  {line}\n")).collect();
    format!("apiVersion: dunnage.dev/v1alpha1\nkind: Stack\nmetadata:\n  name: {name}\nspec:\n{spec}")
}

/// Removed when dropped. Nodes see it at the same path.
pub struct Folder(TempDir);

impl Folder {
    pub fn empty() -> Self {
        Self(TempDir::with_prefix("test-").unwrap())
    }

    /// A folder whose `dunnage.yaml` is [`stack`]`(name, spec)`.
    pub fn with_stack(name: &str, spec: &str) -> Self {
        let folder = Self::empty();
        folder.write_stack(name, spec);
        folder
    }

    pub fn write_stack(&self, name: &str, spec: &str) -> PathBuf {
        self.write("dunnage.yaml", stack(name, spec))
    }

    /// Writes a file, with any folders that lead to it, and returns its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.join(name)).expect(name)
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl AsRef<Path> for Folder {
    fn as_ref(&self) -> &Path {
        self.path()
    }
}
