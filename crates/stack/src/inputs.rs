//! Where the files that a Stack refers to come from.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use dunnage_manifest::{Loaded, Problem, ProblemKind, Source, Variables, is_manifest_name, load, read};

/// The files of a ConfigMap, an image or a payload, by relative path with `/` between its parts.
pub type Files = BTreeMap<String, Arc<Source>>;

/// The default reads nothing from this machine, which is what the operator needs.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// The folder that relative paths start from. Without one, a Stack cannot name a local path.
    pub folder: Option<PathBuf>,
    /// What was fetched beforehand, by the reference that the Stack gives. Payloads are always here.
    pub fetched: BTreeMap<String, Files>,
    /// Manifests that are loaded already, by reference.
    pub loaded: BTreeMap<String, Loaded>,
}

impl Inputs {
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..Self::default() }
    }

    pub fn manifests(&self, reference: &str, variables: &Variables) -> Loaded {
        if let Some(loaded) = self.loaded.get(reference) {
            return loaded.clone();
        }
        match self.fetched.get(reference) {
            Some(files) => {
                files.iter().filter(|(name, _)| is_manifest_name(name)).map(|(_, file)| read(file, variables)).collect()
            }
            None => self.path(reference).map_or_else(Loaded::from, |path| load(&path, variables)),
        }
    }

    /// A single file, such as a user's description of a driver.
    pub fn file(&self, reference: &str) -> Result<Arc<Source>, Problem> {
        match self.fetched.get(reference).map(|files| files.values().collect::<Vec<_>>()).as_deref() {
            Some([only]) => Ok(Arc::clone(only)),
            Some(files) => Err(Problem::invalid(format!("{reference} should hold one file, not {}", files.len()))),
            None => Source::open(&self.path(reference)?),
        }
    }

    /// The local path that a reference names, if local paths are allowed.
    pub fn path(&self, reference: &str) -> Result<PathBuf, Problem> {
        let unreadable = |message: String| Problem::new(ProblemKind::Unreadable, message);
        match &self.folder {
            _ if reference.contains("://") => {
                Err(unreadable(format!("{} was not fetched", dunnage_manifest::redact::text(reference)))
                    .with_help("use a local path or `oci://REFERENCE`; `configmap://NAME` needs a cluster"))
            }
            Some(_) if reference.is_empty() || reference == "-" => Err(Problem::invalid("a Stack needs a path here")),
            Some(folder) => Ok(folder
                .join(reference.strip_prefix("./").filter(|rest| !matches!(*rest, "" | "-")).unwrap_or(reference))),
            None => Err(unreadable(format!("a Stack in a cluster cannot read the local path {reference}"))
                .with_help("use `configmap://NAME` or `oci://REFERENCE`, or hand the Stack over with `dunnage apply`")),
        }
    }
}
