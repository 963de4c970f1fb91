//! What Dunnage's init and side containers do. None of it needs a shell in the image.

pub mod azure;
mod file;
mod guest;
pub mod token;
pub mod wait;

use std::io;
use std::path::PathBuf;

use dunnage_manifest::Problem;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] Problem),
    #[error("cannot write {}: {error}", path.display())]
    Write { path: PathBuf, error: io::Error },
    #[error(transparent)]
    Cluster(#[from] dunnage_cluster::Error),
    #[error("{0}")]
    Unavailable(String),
}
