//! The data files that are compiled into the binary. The tests load every one, so no input of a user's
//! can reach the panics here.

use std::sync::Arc;

use dunnage_manifest::{Node, Source};
use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;

static DATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/data");

pub(crate) fn source(path: &str) -> Option<Arc<Source>> {
    Some(Source::new(format!("catalog/{path}"), DATA.get_file(path)?.contents_utf8()?))
}

/// The names of a folder's files, in order and without their extension.
pub(crate) fn names(folder: &str) -> Vec<&'static str> {
    let files = DATA.get_dir(folder).into_iter().flat_map(Dir::files);
    let mut names: Vec<_> = files.filter_map(|file| file.path().file_stem()?.to_str()).collect();
    names.sort_unstable();
    names
}

pub(crate) fn documents(source: &Arc<Source>) -> Vec<Node> {
    let (documents, problems) = dunnage_manifest::parse(source);
    trust(problems.into_iter().next().map_or(Ok(()), Err));
    documents.into_iter().map(|document| document.root).collect()
}

pub(crate) fn load<T: DeserializeOwned>(path: &str) -> Option<T> {
    let source = source(path)?;
    let decoded = documents(&source).first()?.decode();
    Some(trust(decoded.map_err(|error| error.into_problem(&source))))
}

pub(crate) fn trust<T>(result: Result<T, impl std::fmt::Display>) -> T {
    result.unwrap_or_else(|error| panic!("a built-in file is invalid: {error}"))
}
