//! One fault, with its place and its fix.

use std::fmt;
use std::ops::Range;

use dunnage_manifest::{Location, ObjectId, redact};
use serde::{Deserialize, Serialize, Serializer};

/// Sorts from the gravest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Certainly broken.
    Error,
    /// Probably broken.
    Warning,
    /// Worth knowing.
    Note,
}

impl Severity {
    pub(crate) fn error_if(is_certain: bool) -> Self {
        if is_certain { Self::Error } else { Self::Warning }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What `check`, `apply` and `doctor` report. It holds no source text but its masked excerpt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    /// The way out. Lines after the first are text to paste.
    pub help: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    #[serde(serialize_with = "as_text")]
    pub object: Option<ObjectId>,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

/// The line that a finding lies on, with its secrets masked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub text: String,
    /// The bytes of `text` to underline.
    pub highlight: Range<usize>,
}

impl Finding {
    /// Passwords in `message` and `help` are masked.
    pub fn new(rule: &'static str, severity: Severity, message: impl AsRef<str>, help: impl AsRef<str>) -> Self {
        Self {
            rule,
            severity,
            message: redact::text(message.as_ref()).into_owned(),
            help: redact::text(help.as_ref()).into_owned(),
            file: None,
            line: None,
            column: None,
            object: None,
            excerpt: None,
        }
    }

    #[must_use]
    pub fn about(self, object: ObjectId) -> Self {
        Self { object: Some(object), ..self }
    }

    /// Names the place, without quoting it.
    #[must_use]
    pub fn at(self, location: Option<&Location>) -> Self {
        let position = location.map(Location::position);
        Self {
            file: location.map(|location| location.file().to_owned()),
            line: position.map(|position| position.line),
            column: position.map(|position| position.column),
            ..self
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// One line, for logs and statuses.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(file), Some(line)) = (&self.file, self.line) {
            write!(f, "{file}:{line}: ")?;
        }
        self.object.iter().try_for_each(|object| write!(f, "{object}: "))?;
        write!(f, "{} [{}]", self.message, self.rule)
    }
}

fn as_text<S: Serializer>(object: &Option<ObjectId>, serializer: S) -> Result<S::Ok, S::Error> {
    object.as_ref().map(ObjectId::to_string).serialize(serializer)
}
