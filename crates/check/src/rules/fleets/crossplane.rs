//! How Crossplane's managed resources refer to each other, for the rules beside this file.

use dunnage_manifest::{Entry, Node, Object};

use crate::model::{Kind, Set};

/// A selector's field, and the service and kind that it picks from.
const TARGETS: [(&str, &str, &str); 8] = [
    ("clusterName", "eks", "Cluster"),
    ("nodeRoleArn", "iam", "Role"),
    ("policyArn", "iam", "Policy"),
    ("role", "iam", "Role"),
    ("roleArn", "iam", "Role"),
    ("serviceAccountRoleArn", "iam", "Role"),
    ("subnetId", "ec2", "Subnet"),
    ("vpcId", "ec2", "VPC"),
];

/// So that the work grows no faster than the set.
const MOST_CANDIDATES: usize = 2000;

pub fn is_managed(object: &Object) -> bool {
    object["spec"].get("forProvider").is_some()
}

pub struct Selection<'a> {
    pub from: &'a Object,
    pub entry: &'a Entry,
    pub kind: &'static str,
    /// All of the set's objects of that kind.
    pub candidates: Vec<&'a Object>,
}

impl<'a> Selection<'a> {
    pub fn labels(&self) -> &'a [Entry] {
        self.entry.value["matchLabels"].entries()
    }

    /// Whether only objects of the same composite count, which we cannot tell apart.
    pub fn is_narrowed(&self) -> bool {
        self.entry.value["matchControllerRef"].as_bool() == Some(true)
    }

    /// Labels are compared as written, so a variable matches only itself.
    pub fn matches(&self) -> Vec<&'a Object> {
        let has_labels = |it: &&Object| {
            self.labels().iter().all(|label| it["metadata"]["labels"][label.key.as_str()] == label.value)
        };
        self.candidates.iter().copied().filter(has_labels).collect()
    }
}

pub fn selections<'a>(set: &Set<'a>) -> impl Iterator<Item = Selection<'a>> {
    set.objects.iter().flat_map(move |&from| {
        let entries = from["spec"]["forProvider"].entries().iter();
        entries.filter_map(move |entry| selection(set, from, entry))
    })
}

fn selection<'a>(set: &Set<'a>, from: &'a Object, entry: &'a Entry) -> Option<Selection<'a>> {
    let field = entry.key.strip_suffix("Selector").filter(|_| entry.value.is_map())?;
    let (kind, candidates) = targets(set, from, field)?;
    // A value or a reference that is given already wins over the selector.
    let parameters: &Node = &from["spec"]["forProvider"];
    let is_settled = parameters.get(field).or(parameters.get(&format!("{field}Ref"))).is_some();
    (!is_settled && candidates.len() <= MOST_CANDIDATES).then_some(Selection { from, entry, kind, candidates })
}

fn targets<'a>(set: &Set<'a>, from: &Object, field: &str) -> Option<(&'static str, Vec<&'a Object>)> {
    let &(_, service, kind) = TARGETS.iter().find(|(known, _, _)| *known == field)?;
    let groups = ["aws.upbound.io", "aws.m.upbound.io"].map(|provider| format!("{service}.{provider}"));
    let group = groups
        .iter()
        .find(|group| from.group().split_once('.').map(|it| it.1) == group.split_once('.').map(|it| it.1))?;
    Some((kind, set.of(Kind::new(group, kind)).take(MOST_CANDIDATES + 1).collect()))
}

/// The objects of the set that a field leads to, by its reference or its selector.
pub fn resolve<'a>(set: &Set<'a>, from: &'a Object, field: &str) -> Option<(&'a Entry, Vec<&'a Object>)> {
    let parameters = &from["spec"]["forProvider"];
    if let Some(entry) = parameters.entry(&format!("{field}Ref")) {
        let (_, candidates) = targets(set, from, field)?;
        return Some((
            entry,
            candidates.into_iter().filter(|it| it["metadata"]["name"] == entry.value["name"]).collect(),
        ));
    }
    let selection = selection(set, from, parameters.entry(&format!("{field}Selector"))?)?;
    Some((selection.entry, selection.matches()))
}
