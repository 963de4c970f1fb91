//! Why the operator could not do something.

use dunnage_manifest::{Problem, Problems, redact};

/// The most characters of a message that go into a status or an event.
const LONGEST_MESSAGE: usize = 600;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cluster(#[from] dunnage_cluster::Error),
    #[error(transparent)]
    Engine(dunnage_engine::Error),
    #[error("{0}")]
    Invalid(#[from] Problems),
    #[error("cluster {0} has no Stack CRD; run `dunnage operator install` on it")]
    NotInstalled(String),
    #[error("cannot listen on {0}: {1}")]
    Listen(std::net::SocketAddr, std::io::Error),
    #[error("lost the lease {0}; another replica may be leading")]
    Deposed(String),
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Invalid(problem.into())
    }
}

impl From<dunnage_engine::Error> for Error {
    fn from(error: dunnage_engine::Error) -> Self {
        match error {
            dunnage_engine::Error::Cluster(error) => Self::Cluster(error),
            dunnage_engine::Error::Input(problems) => Self::Invalid(problems),
            other => Self::Engine(other),
        }
    }
}

impl Error {
    /// Whether it says nothing about the Stack, and may go away by itself.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Cluster(error) => {
                error.is_transient() || matches!(error, dunnage_cluster::Error::Unauthorized { .. })
            }
            Self::Engine(error) => error.is_transient(),
            _ => false,
        }
    }
}

/// One short line with no passwords, fit for a status.
pub fn brief(message: impl ToString) -> String {
    let message = message.to_string();
    let line = redact::text(&message).lines().map(str::trim).collect::<Vec<_>>().join("; ");
    match line.char_indices().nth(LONGEST_MESSAGE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
