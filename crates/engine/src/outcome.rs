//! What a run did, or would do, as data. None of it holds a Secret's values.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use dunnage_check::Finding;
use dunnage_cluster::Resource;
use dunnage_manifest::{ObjectId, redact};
use dunnage_stack::Side;
use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub stack: String,
    pub cluster: String,
    pub ending: Ending,
    /// Whether any of the stack's objects was written or removed; for a plan, whether any would be.
    pub changed: bool,
    /// None when nothing is installed.
    pub revision: Option<u32>,
    /// The version of each catalog driver, by add-on.
    pub versions: BTreeMap<String, String>,
    /// The findings of `check`, and the plan's refusals.
    pub findings: Vec<Finding>,
    pub changes: Vec<Change>,
    /// How many objects need no change.
    pub unchanged: usize,
    pub failures: Vec<Failure>,
    pub proof: Proof,
    /// The proofs that this run made.
    pub proofs: Option<dunnage_verify::Report>,
    /// Why a wait or a proof failed.
    pub diagnosis: Vec<dunnage_doctor::Problem>,
    pub notes: Vec<String>,
    /// The objects that the stack owns.
    #[serde(skip)]
    pub inventory: Vec<Tracked>,
}

impl Outcome {
    pub fn is_destructive(&self) -> bool {
        self.changes.iter().any(|change| matches!(change.action, Action::Replace | Action::Delete))
    }

    /// Why the run did not succeed, in one line.
    pub fn cause(&self) -> Option<String> {
        match self.ending {
            Ending::Succeeded => None,
            Ending::Declined => Some("the plan was declined".to_owned()),
            Ending::Refused => self.findings.iter().find(|it| it.is_error()).map(Finding::to_string),
            _ => (self.diagnosis.first().map(ToString::to_string))
                .or_else(|| self.failures.first().map(Failure::to_string)),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    #[default]
    Succeeded,
    /// A finding stands in the way.
    Refused,
    /// The user said no.
    Declined,
    /// The cluster turned a write down, or an object would not go.
    Failed,
    NotReady,
    ProofFailed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Proof {
    /// The run stopped before the proof.
    #[default]
    NotAsked,
    /// The stack has no StorageClass.
    NothingToProve,
    /// Every class has given data back at this revision.
    Passed,
    /// The proof of some class could not run.
    Skipped,
    Failed,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub action: Action,
    #[serde(rename = "object")]
    pub id: ObjectId,
    pub side: Side,
    /// Why it is replaced, taken over or kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldChange>,
    #[serde(skip_serializing_if = "Dependents::is_empty")]
    pub dependents: Dependents,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Create,
    Update,
    /// Takes the object from another owner.
    Adopt,
    /// Deletes and creates it, since a field cannot change.
    Replace,
    Delete,
    /// Leaves it in the cluster, no longer a part of the stack.
    Release,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FieldChange {
    /// Such as `spec.template.spec.containers[driver].image`.
    pub path: String,
    pub before: Option<serde_json::Value>,
    pub after: Option<serde_json::Value>,
}

/// What relies on an object, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Dependents {
    pub volumes: BTreeSet<String>,
    pub claims: BTreeSet<String>,
    pub pods: BTreeSet<String>,
    pub attachments: BTreeSet<String>,
    pub snapshots: BTreeSet<String>,
}

impl Dependents {
    const NAMED: usize = 5;

    pub fn is_empty(&self) -> bool {
        self.by_kind().iter().all(|(_, names)| names.is_empty())
    }

    pub(crate) fn merge(mut self, mut other: Self) -> Self {
        self.volumes.append(&mut other.volumes);
        self.claims.append(&mut other.claims);
        self.pods.append(&mut other.pods);
        self.attachments.append(&mut other.attachments);
        self.snapshots.append(&mut other.snapshots);
        self
    }

    fn by_kind(&self) -> [(&str, &BTreeSet<String>); 5] {
        [
            ("volume", &self.volumes),
            ("claim", &self.claims),
            ("pod", &self.pods),
            ("attachment", &self.attachments),
            ("snapshot", &self.snapshots),
        ]
    }
}

/// The first few of each kind.
impl fmt::Display for Dependents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = self.by_kind().into_iter().filter(|(_, names)| !names.is_empty());
        for (index, (kind, names)) in kinds.enumerate() {
            let named: Vec<&str> = names.iter().take(Self::NAMED).map(String::as_str).collect();
            let (separator, plural) = (["", "; "][index.min(1)], ["s", ""][usize::from(names.len() == 1)]);
            write!(f, "{separator}{kind}{plural} {}", named.join(", "))?;
            if names.len() > named.len() {
                write!(f, " and {} more", names.len() - named.len())?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub object: ObjectId,
    pub reason: String,
}

impl Failure {
    pub(crate) fn new(object: &ObjectId, reason: impl fmt::Display) -> Self {
        Self { object: object.clone(), reason: redact::text(&reason.to_string()).into_owned() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.object, self.reason)
    }
}

#[derive(Clone, Debug)]
pub struct Tracked {
    pub side: Side,
    pub resource: Resource,
    pub id: ObjectId,
}
