//! What a Stack can say and a target cannot.

use dunnage_manifest::{Node, Problem, Problems};
use dunnage_stack::{AddonKind, RenderedAddon};

use crate::{Subject, secrets};

/// Collects the reasons why a stack cannot go to one target.
pub(crate) struct Refusals<'a> {
    subject: Subject<'a>,
    target: &'static str,
    problems: Vec<Problem>,
}

impl<'a> Refusals<'a> {
    /// Begins with what no target can express.
    pub fn new(subject: &Subject<'a>, target: &'static str) -> Self {
        let mut refusals = Self { subject: *subject, target, problems: Vec::new() };
        refusals.stack_keys(&["clusters", "rollout"], "remove it, and export once for each cluster");
        refusals
    }

    pub fn refuse(&mut self, what: impl std::fmt::Display, help: &str, node: &Node) {
        let problem = Problem::invalid(format!("an export for {} cannot express {what}", self.target));
        self.problems.push(problem.with_help(help).at(self.subject.stack.locate(node)));
    }

    pub fn stack_keys(&mut self, keys: &[&str], help: &str) {
        let spec = &self.subject.stack.document()["spec"];
        for (key, node) in keys.iter().filter_map(|key| Some((key, spec.get(key)?))) {
            self.refuse(format_args!("`{key}`"), help, node);
        }
    }

    /// The add-on's entry in the Stack, or else the list of add-ons.
    pub fn node_of(&self, addon: &RenderedAddon) -> &'a Node {
        self.subject.entry(addon).map_or(&self.subject.stack.document()["spec"]["addons"], |(_, node)| node)
    }

    /// For the targets that only ever apply objects.
    pub fn for_plain_objects(mut self) -> Self {
        for addon in &self.subject.rendered.addons {
            let node = self.node_of(addon);
            if addon.kind == AddonKind::Payload {
                let help = "use `export payload`, and choose the other add-ons with `--addon`";
                self.refuse(format_args!("the run levels of the payload {}", addon.name), help, node);
                continue;
            }
            for removal in &addon.removals {
                let help = "delete the object yourself, and drop the entry";
                self.refuse(format_args!("the `remove` of {}", removal.id), help, &node["remove"]);
            }
            self.problems.extend(secrets::problems(&self.subject, addon.objects.iter().map(|placed| &placed.object)));
        }
        self
    }

    pub fn without_create_only(mut self) -> Self {
        for addon in self.subject.rendered.addons.iter().filter(|addon| addon.kind != AddonKind::Payload) {
            for placed in addon.objects.iter().filter(|placed| placed.create_only) {
                let help = "`omit` it and create it yourself, or export for flux";
                self.refuse(
                    format_args!("that {} is created only once", placed.object.id()),
                    help,
                    self.node_of(addon),
                );
            }
        }
        self
    }

    pub fn finish(self) -> Result<(), Problems> {
        Problems::unless_any(self.problems, ())
    }
}
