//! What the operator knows of one cluster of one Stack. It is stored as a StackMember, so that the
//! Stack's own status stays small and a new leader carries on from the same place.

use std::collections::BTreeMap;
use std::fmt;

use dunnage_stack::spec::ClusterKind;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The driver version of each add-on.
pub type Versions = BTreeMap<String, String>;

/// Names a cluster within a Stack's namespace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ClusterRef {
    pub name: String,
    /// None for the cluster that the operator runs in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<ClusterKind>,
}

impl ClusterRef {
    pub fn home() -> Self {
        Self { name: "in-cluster".into(), kind: None }
    }
}

impl fmt::Display for ClusterRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Member {
    /// The wave that it is in, or is planned for, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wave: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignment: Option<Assignment>,
    /// What the cluster last showed when it could be reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub survey: Option<Survey>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<Obstacle>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempt: Option<Attempt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_proof: Option<Timestamp>,
    /// Why drift is not being repaired, or the stack not removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trouble: Option<String>,
    pub paused: bool,
    /// It is no longer selected, and the Stack asks for removal.
    pub leaving: bool,
    /// The rollout's revision when this process last looked at the cluster.
    #[serde(skip)]
    pub surveyed_for: Option<u64>,
    #[serde(skip)]
    pub labels: BTreeMap<String, String>,
}

/// The revision that the rollout holds a cluster to. It is stored before the cluster is touched.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Assignment {
    pub revision: u64,
    /// The cluster had the stack before, so a failure says something about the change.
    pub is_upgrade: bool,
    /// If it has none now, the change itself may have cost it its nodes.
    pub had_nodes: bool,
    /// Set by a rollback: a driver with no `version` would otherwise stay at the one that failed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub versions: Versions,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback: Option<Fallback>,
    /// An attempt that ended before this does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prove_after: Option<Timestamp>,
}

/// Where a rollback leads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fallback {
    pub revision: u64,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub versions: Versions,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Survey {
    /// The UID of `kube-system`, where we may read it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster_id: Option<String>,
    /// Some node can run a pod.
    pub has_nodes: bool,
    /// The stack was there before the operator assigned it anything.
    pub was_installed: bool,
}

/// Why nothing can be done on a cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Obstacle {
    Unreachable(String),
    /// The operator will not use this cluster or its kubeconfig, or may not.
    Refused(String),
}

/// How the last run of the engine ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    pub revision: u64,
    pub verdict: Verdict,
    pub time: Timestamp,
    /// The cluster's own variables, which come from its annotations.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub versions: Versions,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// What `doctor` found, a line each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnosis: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// A volume took data and gave it back.
    Proved,
    /// Ready, with nothing to prove.
    Unproved,
    /// Written, on a cluster that cannot run it yet.
    AwaitingNodes,
    /// Ready, but the proof could not run.
    Skipped,
    /// Nothing was written.
    Rejected,
    Failed,
}

impl Verdict {
    pub fn is_pass(self) -> bool {
        matches!(self, Self::Proved | Self::Unproved)
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Rejected | Self::Failed)
    }
}

/// A member in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum State {
    Failed,
    Refused,
    Unreachable,
    /// Another controller fights for a field, or drift cannot be repaired.
    Drifting,
    Removing,
    ProofSkipped,
    AwaitingNodes,
    Applying,
    /// It keeps an earlier revision until its wave opens.
    Waiting,
    Paused,
    Unproved,
    Proved,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Assignment {
    /// Whether `attempt` says how this assignment went.
    pub fn is_answered_by(&self, attempt: &Attempt) -> bool {
        attempt.revision == self.revision && self.prove_after <= Some(attempt.time)
    }
}

impl Member {
    pub fn revision(&self) -> Option<u64> {
        self.assignment.as_ref().map(|assignment| assignment.revision)
    }

    /// How its assignment went, once that is known.
    pub fn verdict(&self) -> Option<Verdict> {
        let (assignment, attempt) = (self.assignment.as_ref()?, self.attempt.as_ref()?);
        assignment.is_answered_by(attempt).then_some(attempt.verdict)
    }

    pub fn has_passed(&self, revision: u64) -> bool {
        self.revision() == Some(revision) && self.verdict().is_some_and(Verdict::is_pass)
    }

    pub fn has_failed_upgrade(&self) -> bool {
        self.assignment.as_ref().is_some_and(|assignment| assignment.is_upgrade)
            && self.verdict().is_some_and(Verdict::is_failure)
    }

    /// Whether it takes part in rollouts.
    pub fn is_active(&self) -> bool {
        !self.paused && !self.leaving
    }

    /// False for a newcomer whose first survey is under way.
    pub fn is_known(&self) -> bool {
        self.paused || self.survey.is_some() || self.obstacle.is_some()
    }

    pub fn is_reachable(&self) -> bool {
        self.survey.is_some() && self.obstacle.is_none()
    }

    /// Whether it has yet to say if it can take `revision`.
    pub fn awaits_survey(&self, revision: u64) -> bool {
        self.is_active()
            && self.obstacle.is_none()
            && self.revision() != Some(revision)
            && self.surveyed_for != Some(revision)
    }

    pub fn has_nodes(&self) -> bool {
        self.survey.as_ref().is_some_and(|survey| survey.has_nodes)
    }

    /// Whether it has nothing of this stack that a change could break.
    pub fn is_new(&self) -> bool {
        match &self.assignment {
            None => self.survey.as_ref().is_some_and(|survey| !survey.was_installed),
            Some(first) => !first.is_upgrade && self.verdict() == Some(Verdict::Rejected),
        }
    }

    /// Its state while `target` is the Stack's newest revision, and the cause of that.
    pub fn state(&self, target: u64) -> (State, Option<&str>) {
        let cause = self.attempt.as_ref().and_then(|attempt| attempt.cause.as_deref());
        match (&self.obstacle, self.verdict()) {
            _ if self.paused => (State::Paused, None),
            (Some(Obstacle::Refused(reason)), _) => (State::Refused, Some(reason)),
            (Some(Obstacle::Unreachable(reason)), _) => (State::Unreachable, Some(reason)),
            _ if self.leaving => (State::Removing, self.trouble.as_deref()),
            (_, Some(Verdict::Failed | Verdict::Rejected)) => (State::Failed, cause),
            (_, None) if self.assignment.is_some() => (State::Applying, self.trouble.as_deref()),
            _ if self.trouble.is_some() => (State::Drifting, self.trouble.as_deref()),
            (_, None) => (State::Waiting, None),
            _ if self.revision() != Some(target) => (State::Waiting, None),
            (_, Some(Verdict::AwaitingNodes)) => (State::AwaitingNodes, cause),
            (_, Some(Verdict::Skipped)) => (State::ProofSkipped, cause),
            (_, Some(Verdict::Unproved)) => (State::Unproved, cause),
            (_, Some(Verdict::Proved)) => (State::Proved, None),
        }
    }
}
