//! Which nodes a pod may run on.

use dunnage_manifest::{Operator, Requirement};

use super::Workload;

/// Past this many terms or requirements, a placement is not worked out.
const MOST_PARTS: usize = 32;
const REQUIRED: [&str; 4] =
    ["affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"];

/// Alternatives, in each of which all requirements hold.
pub struct Placement(Vec<Vec<Requirement>>);

impl Placement {
    /// None if it cannot be told.
    pub fn of(workload: &Workload<'_>) -> Option<Self> {
        let selected = workload.spec["nodeSelector"].entries().iter().map(|entry| Requirement {
            key: entry.key.trim_start_matches("beta.").to_owned(),
            operator: Operator::In,
            values: vec![entry.value.text().to_owned()],
        });
        let selected: Vec<Requirement> = selected.collect();
        let terms = workload.spec.at(&REQUIRED).items();
        let with_selected = |term: &dunnage_manifest::Node| {
            let own: Vec<Requirement> = term["matchExpressions"].decode().ok()?;
            Some([own, selected.clone()].concat())
        };
        if terms.len() > MOST_PARTS || workload.spec.get("nodeName").is_some() {
            return None;
        }
        let alternatives: Vec<_> = match terms {
            [] => vec![selected.clone()],
            terms => terms.iter().map(with_selected).collect::<Option<_>>()?,
        };
        alternatives.iter().all(|all| all.len() <= MOST_PARTS).then_some(Self(alternatives))
    }

    /// Whether one node could suit both.
    pub fn overlaps(&self, other: &Self) -> bool {
        let agree = |ours: &Vec<Requirement>, theirs: &Vec<Requirement>| {
            let all = || ours.iter().chain(theirs);
            all().all(|requirement| {
                let on_key = || all().filter(|other| other.key == requirement.key);
                let named = on_key().flat_map(|it| it.values.iter().take(MOST_PARTS));
                let mut values = named.map(|value| Some(value.as_str())).chain([None, Some("")]);
                values.any(|value| on_key().all(|it| it.holds(value)))
            })
        };
        self.0.iter().any(|ours| other.0.iter().any(|theirs| agree(ours, theirs)))
    }

    /// Whether it takes any ordinary node.
    pub fn is_everywhere(&self) -> bool {
        let is_usual = |requirement: &Requirement| requirement.key == "kubernetes.io/os" || requirement.holds(None);
        self.0.iter().any(|all| all.iter().all(is_usual))
    }
}
