//! The data files that are compiled into the binary.

use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;

static DATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/data");

pub(crate) fn text(path: &str) -> Option<&'static str> {
    DATA.get_file(path)?.contents_utf8()
}

/// Parses a built-in file. The tests load every one, so no input of a user's can make this panic.
pub(crate) fn load<T: DeserializeOwned>(path: &str) -> Option<T> {
    let parsed = serde_saphyr::from_str(text(path)?);
    Some(parsed.unwrap_or_else(|error| panic!("built-in file {path} is invalid: {error}")))
}
