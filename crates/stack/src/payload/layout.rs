//! Which files of a payload count, and in what order.

use std::sync::Arc;

use dunnage_manifest::{Node, Problem, Source, is_manifest_name, read_as};
use semver::Version;
use serde::Deserialize;

use crate::Files;

/// The version operator's own manifests, which are templates. A component's image has only this folder.
pub(super) const OPERATOR_FOLDER: &str = "manifests";
pub(super) const RELEASE_FOLDER: &str = "release-manifests";
pub(super) const METADATA: &str = "release-metadata";
pub(super) const METADATA_KIND: &str = "cincinnati-metadata-v0";
pub(super) const IMAGE_REFERENCES: &str = "image-references";

/// Whether a path, relative to the root of a folder or an image, can be part of a payload.
pub fn is_payload_file(path: &str) -> bool {
    let (folder, name) = split(path);
    matches!(folder, "" | OPERATOR_FOLDER | RELEASE_FOLDER)
        && (is_manifest(name) || matches!(name, METADATA | IMAGE_REFERENCES))
}

fn is_manifest(name: &str) -> bool {
    is_manifest_name(name) && !name.starts_with('.')
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub(super) struct Payload {
    /// In the order that they are applied.
    pub files: Vec<File>,
    /// None for a component that is not yet part of a release.
    pub version: Option<Version>,
    pub metadata: Option<Arc<Source>>,
    pub image_references: Option<Node>,
}

pub(super) struct File {
    /// Where it was found.
    pub path: String,
    /// Where it lies in a whole release.
    pub release_path: String,
    pub source: Arc<Source>,
    pub is_template: bool,
}

impl File {
    pub fn name(&self) -> &str {
        split(&self.release_path).1
    }
}

#[derive(Deserialize)]
struct Metadata {
    kind: String,
    version: Version,
}

impl Payload {
    /// Reads a whole release, or else one component, whose files go by the name `component`.
    pub fn new(files: &Files, reference: &str, component: &str) -> Result<Self, Problem> {
        let has = |folder: &str| files.keys().any(|path| split(path).0 == folder);
        let main = [RELEASE_FOLDER, OPERATOR_FOLDER].into_iter().find(|folder| has(folder)).unwrap_or("");
        let is_release = main == RELEASE_FOLDER;
        let mut manifests = Vec::new();
        for (path, source) in files {
            let (folder, name) = split(path);
            let is_template = is_release && folder == OPERATOR_FOLDER;
            if is_manifest(name) && (folder == main || is_template) {
                let release_path = if is_release { path.clone() } else { path_in_release(name, component) };
                manifests.push(File { path: path.clone(), release_path, source: Arc::clone(source), is_template });
            }
        }
        if manifests.is_empty() {
            return Err(Problem::invalid(format!("there are no manifests in the payload {reference}"))
                .with_help(format!("a payload holds `{RELEASE_FOLDER}/`, or one component's manifests")));
        }
        manifests.sort_by(|left, right| left.release_path.cmp(&right.release_path));

        let beside = |name: &str| {
            files.iter().find(|(path, _)| split(path) == (main, name)).map(|(_, source)| Arc::clone(source))
        };
        let metadata = beside(METADATA);
        let image_references = beside(IMAGE_REFERENCES).map(|source| read_as(&source)).transpose()?;
        let version = metadata.as_ref().map(|source| version(source, image_references.as_ref())).transpose()?;
        Ok(Self { files: manifests, version, metadata, image_references })
    }
}

/// Building a release puts a component's files at run level 50, unless their names give one.
fn path_in_release(name: &str, component: &str) -> String {
    if name.starts_with("0000_") {
        format!("{RELEASE_FOLDER}/{name}")
    } else {
        format!("{RELEASE_FOLDER}/0000_50_{component}_{name}")
    }
}

fn version(source: &Arc<Source>, images: Option<&Node>) -> Result<Version, Problem> {
    let Metadata { kind, version } = read_as(source)?;
    if kind != METADATA_KIND {
        return Err(Problem::invalid(format!("{} is of the unknown kind `{kind}`", source.name()))
            .with_help(format!("only `{METADATA_KIND}` can be read")));
    }
    match images.map(|images| images["metadata"]["name"].text()) {
        Some(named) if named != version.to_string() => Err(Problem::invalid(format!(
            "{} is of release {version}, but `{IMAGE_REFERENCES}` is named `{named}`",
            source.name()
        ))
        .with_help("take both files from the same release")),
        _ => Ok(version),
    }
}
