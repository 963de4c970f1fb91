//! The Stack document: as written, and with its variables filled.

use std::collections::BTreeMap;

use dunnage_manifest::{Location, Node, Object, Problem, Problems, Variables};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::spec::{Addon, StackSpec};

/// The version of the Stack format.
pub const API_VERSION: &str = "dunnage.dev/v1alpha1";

/// A Dunnage Stack.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(title = "Stack")]
struct Envelope {
    #[serde(rename = "apiVersion")]
    #[schemars(extend("const" = API_VERSION))]
    _api_version: String,
    #[serde(rename = "kind")]
    #[schemars(extend("const" = "Stack"))]
    _kind: String,
    #[serde(rename = "metadata")]
    #[schemars(extend("required" = ["name"]))]
    _metadata: BTreeMap<String, serde_json::Value>,
    spec: StackSpec,
    /// Written by the operator, and ignored in a file.
    #[serde(default, rename = "status")]
    _status: serde_json::Value,
}

/// A Stack as it was written, with its variables unfilled.
#[derive(Clone, Debug)]
pub struct Stack {
    document: Object,
    /// Made for plain manifests, which are passed on exactly as they were written.
    is_implied: bool,
}

impl Stack {
    /// Also with a misspelt `kind`, which would otherwise pass for a plain manifest.
    pub fn is_stack(object: &Object) -> bool {
        object.group() == "dunnage.dev" && !matches!(object.kind(), "Driver" | "StackMember")
    }

    pub fn new(document: Object) -> Result<Self, Problem> {
        if document.api_version() != API_VERSION {
            let problem = Problem::invalid(format!("this Dunnage cannot read a Stack of {}", document.api_version()))
                .with_help(format!("write `apiVersion: {API_VERSION}`, or upgrade Dunnage"));
            return Err(problem.at(document.locate(document["apiVersion"].span)));
        }
        if document.kind() != "Stack" {
            let problem =
                Problem::invalid(format!("unknown kind `{}`", document.kind())).with_help("write `kind: Stack`");
            return Err(problem.at(document.locate(document["kind"].span)));
        }
        match document.duplicate_keys.first() {
            Some(duplicate) => Err(duplicate.to_problem().at(document.locate(duplicate.second))),
            None => Ok(Self { document, is_implied: false }),
        }
    }

    /// The stack of one add-on that plain manifests make. They are in the inputs under `reference`.
    pub(crate) fn implied(name: &str, reference: &str) -> Self {
        let document = Object::from_json(serde_json::json!({
            "apiVersion": API_VERSION,
            "kind": "Stack",
            "metadata": { "name": name },
            "spec": { "addons": [{ "name": name, "manifests": reference }] },
        }));
        Self { document, is_implied: true }
    }

    /// The JSON Schema of a Stack file, for editors.
    pub fn json_schema() -> schemars::Schema {
        schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Envelope>()
    }

    pub fn document(&self) -> &Object {
        &self.document
    }

    /// Fills the Stack's variables. `given` overrides the Stack's own values.
    pub fn resolve(&self, given: &Variables) -> Result<Resolved, Problems> {
        let mut document = self.document.clone();
        let own = document.get_mut("spec").and_then(|spec| spec.remove("variables")).unwrap_or_default();
        let own: BTreeMap<String, String> = self.decode(&own)?;
        let mut variables = Variables { keep_structure: true, ..given.clone() };
        variables.values = own.clone().into_iter().chain(variables.values).collect();

        // What a cluster wrote into a saved Stack, such as the last applied text, is not ours to fill.
        document.remove("status");
        document.get_mut("metadata").map(|metadata| [metadata.remove("annotations"), metadata.remove("managedFields")]);
        Problems::unless_any(variables.fill_object(&mut document), ())?;

        let spec = StackSpec { variables: own, ..self.decode::<Envelope>(&document)?.spec };
        let resolved = Resolved { spec, variables, document, is_implied: self.is_implied };
        Problems::unless_any(crate::validate::problems(&resolved), resolved)
    }

    fn decode<'a, T: Deserialize<'a>>(&self, node: &'a Node) -> Result<T, Problem> {
        node.decode().map_err(|error| Problem {
            help: error.help,
            ..Problem::invalid(error.message).at(self.document.locate(error.span))
        })
    }
}

/// A valid Stack with its variables filled for one cluster.
#[derive(Clone, Debug)]
pub struct Resolved {
    pub spec: StackSpec,
    /// The Stack's values under those that were given.
    pub variables: Variables,
    document: Object,
    pub(crate) is_implied: bool,
}

impl Resolved {
    pub fn name(&self) -> &str {
        self.document.name()
    }

    pub fn document(&self) -> &Object {
        &self.document
    }

    /// Where a node of [`Resolved::document`] was written.
    pub fn locate(&self, node: &Node) -> Option<Location> {
        self.document.locate(node.span)
    }

    /// Each add-on, beside its entry in the document, whose spans let a problem point at its cause.
    pub fn addons(&self) -> impl Iterator<Item = (&Addon, &Node)> {
        self.spec.addons.iter().zip(self.document["spec"]["addons"].items())
    }
}
