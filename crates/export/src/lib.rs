//! A rendered stack as another tool's files.
//!
//! Each target is a function from a [`Subject`] to an [`Export`], which [`Export::write`] puts in a folder.
//! What a target cannot express is a problem that names it.

pub mod cluster_api;
pub mod crossplane;
mod files;
pub mod flux;
mod folder;
pub mod kustomize;
mod part;
pub mod payload;
mod refusals;
mod secrets;
pub mod template;

use std::collections::BTreeMap;

use dunnage_manifest::{Node, Problem};
use dunnage_stack::spec::Addon;
use dunnage_stack::{Context, Rendered, RenderedAddon, Resolved};
pub use folder::Changes;

/// The names that clusterctl's templates give the cluster and its region.
pub const CLUSTER_VARIABLE: &str = "CLUSTER_NAME";
pub const REGION_VARIABLE: &str = "AWS_REGION";

/// What is exported.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub stack: &'a Resolved,
    pub context: Context<'a>,
    /// What `stack` came to in `context`, or some of its add-ons.
    pub rendered: &'a Rendered,
    /// The cluster that the export is for. Without one, it is the variable `CLUSTER_NAME`.
    pub cluster: Option<&'a str>,
    /// Allows Secret values in the files.
    pub include_secrets: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Export {
    /// By relative path, with `/` between its parts.
    pub files: BTreeMap<String, File>,
    /// The variables that the consumer fills, each with whether it needs a value.
    pub variables: BTreeMap<String, bool>,
    /// What the user must do next, or should know.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub text: String,
    /// Only its owner may read it.
    pub is_secret: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Step {
    pub text: String,
    /// To be run in the export's folder.
    pub commands: Vec<String>,
}

impl Export {
    fn step(&mut self, text: impl Into<String>, commands: impl IntoIterator<Item = String>) {
        let commands = commands.into_iter().map(|command| template::as_written(&command)).collect();
        self.steps.push(Step { text: template::as_written(&text.into()), commands });
    }
}

impl<'a> Subject<'a> {
    /// The entry of the Stack that an add-on came from. One that a driver brought along has none.
    fn entry(&self, addon: &RenderedAddon) -> Option<(&'a Addon, &'a Node)> {
        let facts = self.context.facts;
        let platform = self.stack.spec.platform.or(facts.platform).unwrap_or(dunnage_manifest::Platform::Plain);
        self.stack.addons().find(|(entry, _)| {
            entry.name() == addon.name
                && entry
                    .when
                    .as_ref()
                    .is_none_or(|when| when.holds(platform, facts.version, &self.stack.variables.values))
        })
    }

    /// `given`, or else the value of a variable, or else that variable, for the consumer to fill.
    fn value(&self, given: Option<&str>, variable: &str) -> String {
        let known = given.or(self.stack.variables.values.get(variable).map(String::as_str));
        known.map_or_else(|| template::kept(variable), str::to_owned)
    }

    fn cluster_name(&self) -> String {
        self.value(self.cluster, CLUSTER_VARIABLE)
    }

    /// The cluster's name, where it is also that of a Kubernetes object.
    fn cluster_object_name(&self) -> Result<String, Problem> {
        let name = self.cluster_name();
        if template::has_variables(&name)
            || (dunnage_catalog::driver::Kind::Name.accepts(&name) && name.len() <= files::NAME_LENGTH)
        {
            return Ok(name);
        }
        Err(Problem::invalid(format!("`{name}` cannot name a cluster"))
            .with_help("use up to 63 lower-case letters, digits, hyphens and dots"))
    }
}
