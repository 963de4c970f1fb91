//! The rules. Each file holds one, with its documentation and an example that runs as a test.

mod csi;
mod fleets;
pub(crate) mod input;
mod pods;
mod references;
mod schema;
mod sidecars;

use dunnage_manifest::closest;

use crate::model::Set;
use crate::sink::Sink;

pub struct Rule {
    pub name: &'static str,
    /// What it finds and what that costs, in Markdown.
    pub about: &'static str,
    /// A diff from the fault to the fix. A first line of `# with FLAGS` gives the flags that it needs.
    pub example: &'static str,
    pub(crate) check: for<'a> fn(&Set<'a>, &mut Sink<'_>),
}

pub struct Group {
    pub title: &'static str,
    pub rules: &'static [Rule],
    /// Whether its rules apply to objects that an API server has accepted.
    pub(crate) judges_installed: bool,
}

pub static GROUPS: [Group; 7] = [
    Group { title: "Input", rules: input::RULES, judges_installed: false },
    Group { title: "Schema", rules: schema::RULES, judges_installed: false },
    Group { title: "Pods", rules: pods::RULES, judges_installed: true },
    Group { title: "References", rules: references::RULES, judges_installed: true },
    Group { title: "Sidecars", rules: sidecars::RULES, judges_installed: true },
    Group { title: "CSI wiring", rules: csi::RULES, judges_installed: true },
    Group { title: "Fleets", rules: fleets::RULES, judges_installed: false },
];

impl Rule {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        GROUPS.iter().flat_map(|group| group.rules)
    }

    /// The error says what to write instead.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        Self::all().find(|rule| rule.name == name).ok_or_else(|| {
            let near = did_you_mean(name, Self::all().map(|rule| rule.name));
            near.unwrap_or_else(|| "`dunnage check --explain all` lists the rules".to_owned())
        })
    }
}

fn did_you_mean<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(wrong, candidates).map(|right| format!("did you mean `{right}`?"))
}
