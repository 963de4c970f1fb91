pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, worded for the event or log line that it becomes.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: Kind,
    message: String,
}

/// What a caller can do about a failure. Each is one of CSI's status codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Invalid,
    NotFound,
    /// The name or path is taken by something that differs from what was asked for.
    Exists,
    OutOfRange,
    /// Another node may be able to do what this one cannot.
    NoRoom,
    /// Something else has to happen first.
    NotYet,
    /// Worth repeating as it is.
    Busy,
    Internal,
}

impl Kind {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { kind: self, message: message.into() }
    }
}

/// Names the step that failed.
#[cfg(target_os = "linux")]
pub(crate) trait Context<T> {
    /// `action` completes "cannot …".
    fn cannot<A: std::fmt::Display>(self, action: impl FnOnce() -> A) -> Result<T>;
}

#[cfg(target_os = "linux")]
impl<T, E: std::error::Error + 'static> Context<T> for Result<T, E> {
    fn cannot<A: std::fmt::Display>(self, action: impl FnOnce() -> A) -> Result<T> {
        self.map_err(|cause| {
            let any: &dyn std::error::Error = &cause;
            let errno = any.downcast_ref::<std::io::Error>().and_then(rustix::io::Errno::from_io_error);
            let kind = match errno.or_else(|| any.downcast_ref().copied()) {
                Some(rustix::io::Errno::NOSPC | rustix::io::Errno::DQUOT) => Kind::NoRoom,
                _ => Kind::Internal,
            };
            match any.downcast_ref() {
                Some(kube::Error::Api(status)) => kind.because(format!("cannot {}: {}", action(), status.message)),
                _ => kind.because(format!("cannot {}: {cause}", action())),
            }
        })
    }
}
