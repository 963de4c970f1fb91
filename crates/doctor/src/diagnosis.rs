//! The question and the answer, as data.

use std::collections::BTreeMap;
use std::fmt;

use dunnage_check::Finding;
use dunnage_manifest::ObjectId;
use serde::Serialize;

use crate::Link;

/// What to diagnose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Focus {
    Cluster,
    Namespace(String),
    /// A pod, a claim, a volume or a snapshot.
    Object(ObjectId),
}

impl Focus {
    /// The one namespace that matters, if there is one.
    pub fn namespace(&self) -> Option<&str> {
        match self {
            Self::Cluster => None,
            Self::Namespace(namespace) => Some(namespace),
            Self::Object(object) => object.namespace.as_deref(),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Diagnosis {
    /// The gravest first.
    pub findings: Vec<Problem>,
    /// For a focus on one object, the chain of each volume that it has.
    pub chains: Vec<Vec<Link>>,
    /// The focus is on an object that the record does not hold.
    #[serde(skip)]
    pub is_missing: bool,
    /// What could not be read, and why.
    pub unseen: BTreeMap<String, String>,
}

impl Diagnosis {
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|problem| problem.finding.is_error())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    /// The objects, or the failing program's own words, show it.
    Known,
    /// It fits the evidence, but so might something that the API cannot show.
    Suspected,
}

/// One cause, with all its symptoms.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// Its object is the one to fix.
    #[serde(flatten)]
    pub finding: Finding,
    pub certainty: Certainty,
    pub evidence: Vec<String>,
    /// The command to type next.
    pub next: Option<String>,
    /// The objects that suffer from it.
    pub affected: Vec<String>,
}

/// One line, for logs and statuses.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let doubt = if self.certainty == Certainty::Suspected { " (suspected)" } else { "" };
        write!(f, "{}{doubt}", self.finding)
    }
}
