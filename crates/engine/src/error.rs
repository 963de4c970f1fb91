//! Why a run could not go ahead. A run that went ahead and did not succeed has an outcome instead.

use dunnage_manifest::Problems;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cluster(#[from] dunnage_cluster::Error),
    #[error("cannot prove the stack: {0}")]
    Proof(dunnage_verify::Error),
    #[error("the stack cannot be rendered")]
    Input(#[from] Problems),
    #[error("no stack named `{stack}` is installed on {cluster}; `dunnage status` lists those that are")]
    NotInstalled { stack: String, cluster: String },
    #[error("{reason}; `dunnage history {stack}` lists the revisions")]
    NoRevision { stack: String, reason: String },
    #[error("cannot use the record of stack `{stack}`: {reason}")]
    Record { stack: String, reason: String },
    #[error("stack `{0}` is hosted, so it needs a management cluster as well as its guest")]
    NoManagement(String),
    #[error("another run ({holder}) is still at work on stack `{stack}`; try again when it ends")]
    Busy { stack: String, holder: String },
    #[error("another run changed the stack meanwhile; run this again")]
    Superseded,
    #[error("interrupted; run the same command again to finish")]
    Cancelled,
}

impl Error {
    /// The same run may succeed later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Cluster(error) => error.is_transient(),
            Self::Busy { .. } | Self::Superseded | Self::Cancelled => true,
            _ => false,
        }
    }
}

impl From<dunnage_verify::Error> for Error {
    fn from(error: dunnage_verify::Error) -> Self {
        match error {
            dunnage_verify::Error::Cluster(error) => Self::Cluster(error),
            other => Self::Proof(other),
        }
    }
}
