//! What a check is told besides the objects, and what it gives back.

use std::collections::{BTreeMap, BTreeSet};

use dunnage_manifest::{ClusterFacts, KubernetesVersion, Object, ObjectId, Variables};
use dunnage_stack::spec::Allow;

use crate::Finding;

#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    pub facts: &'a ClusterFacts,
    /// The findings to leave out, besides those that an object's own annotation allows.
    pub allow: &'a [Allow],
    /// CRDs that the cluster is taken to have.
    pub crds: &'a [Object],
    /// The version to judge for, in place of the cluster's. Without either, the newest known.
    pub kubernetes: Option<KubernetesVersion>,
    /// The namespace of objects that name none. Without one, it could be any.
    pub namespace: Option<&'a str>,
    /// The values that the objects were filled with.
    pub variables: Option<&'a Variables>,
    /// The objects were read from a cluster, so what its API server has accepted is not judged again.
    pub installed: bool,
}

impl<'a> Context<'a> {
    pub fn new(facts: &'a ClusterFacts) -> Self {
        Self { facts, allow: &[], crds: &[], kubernetes: None, namespace: None, variables: None, installed: false }
    }
}

/// Something in the cluster that would settle a question which the objects leave open.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lookup {
    /// Belongs in [`ClusterFacts::objects`] or [`ClusterFacts::absent`].
    One(ObjectId),
    /// Every object of a kind, in all namespaces. They belong in [`ClusterFacts::objects`].
    All { group: &'static str, kind: &'static str },
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// In the order of their files and lines.
    pub findings: Vec<Finding>,
    /// How many objects were judged.
    pub objects: usize,
    /// How many findings were allowed, and so left out.
    pub allowed: usize,
    /// What could not be judged, and how many there were of each.
    pub unchecked: BTreeMap<String, usize>,
    /// What the rules asked of the facts and were not told. The answers can raise new questions,
    /// as a binding does of its role, so check again until nothing new is asked.
    pub lookups: BTreeSet<Lookup>,
}

impl Report {
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    pub(crate) fn leave_unchecked(&mut self, what: impl Into<String>) {
        *self.unchecked.entry(what.into()).or_default() += 1;
    }

    /// Sorts the findings. One that several sets share, as overlays share a base, is kept once.
    pub(crate) fn tidy(&mut self) {
        fn order(found: &Finding) -> impl Ord {
            let place = (found.file.as_deref(), found.line, found.column);
            (place, found.severity, found.rule, found.object.as_ref(), found.message.as_str())
        }
        self.findings.sort_by(|one, other| order(one).cmp(&order(other)));
        self.findings.dedup_by(|one, other| order(one) == order(other));
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.objects += other.objects;
        self.allowed += other.allowed;
        self.lookups.extend(other.lookups);
        for (what, count) in other.unchecked {
            *self.unchecked.entry(what).or_default() += count;
        }
    }
}

impl FromIterator<Report> for Report {
    fn from_iter<I: IntoIterator<Item = Report>>(parts: I) -> Self {
        let mut whole = Self::default();
        parts.into_iter().for_each(|part| whole.absorb(part));
        whole.tidy();
        whole
    }
}
