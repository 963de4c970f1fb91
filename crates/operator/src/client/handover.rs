//! Gives a Stack, with its local files, to the operator.

use dunnage_cluster::{Cluster, Mode, Resource};
use dunnage_manifest::{Object, Problem, Problems, Variables};
use dunnage_stack::spec::StackSpec;
use dunnage_stack::{API_VERSION, Given};
use serde_json::json;

use crate::Error;
use crate::archive::Archives;
use crate::install::schema;
use crate::names::{FILES_ANNOTATION, Owner, STACK};
use crate::revision::{self, Bundle};

/// The operator writes the status meanwhile.
const TRIES: usize = 8;

/// A Stack that is ready to be handed over.
pub struct Handover {
    pub(super) document: Object,
    pub(super) outline: StackSpec,
    pub(super) bundle: Bundle,
}

impl Handover {
    /// Reads the Stack's files. `namespace` is for a Stack that names none.
    pub async fn read(given: &Given, variables: &Variables, namespace: &str) -> Result<Self, Error> {
        let written = given.stack.document();
        let lenient = Variables { keep_missing: true, ..variables.clone() };
        // What cannot be judged without a cluster's variables is left to the operator.
        let problems = given.stack.resolve(&lenient).err().into_iter().flat_map(|it| it.0);
        Problems::unless_any(problems.filter(|it| !is_at_variable(it)).collect(), ())?;
        let outline = revision::outline(written, variables)?;
        let bundle = super::files::bundle(&outline, &given.inputs, variables).await?;

        let mut document = Object::from_json(json!({ "apiVersion": API_VERSION, "kind": STACK.kind }));
        for key in ["name", "labels", "annotations"] {
            let value = written["metadata"].get(key).cloned();
            value.into_iter().for_each(|value| document.set(&["metadata", key], value));
        }
        document.set_namespace(written.namespace().unwrap_or(namespace));
        let values = outline.variables.clone().into_iter().chain(variables.values.clone());
        Problems::unless_any(Variables::new(values).fill_object(&mut document), ())?;
        document.set(&["spec"], written["spec"].clone());
        schema::conform(document.make(&["spec"]), &schema::of_spec())
            .map_err(|(key, span)| Problem::invalid(format!("unknown key `{key}`")).at(written.locate(span)))?;
        Ok(Self { document, outline, bundle })
    }

    pub fn namespace(&self) -> &str {
        self.document.namespace().unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.document.name()
    }

    /// Writes the files and then the Stack, so the operator sees one change. True if anything changed.
    pub async fn write(&self, cluster: &Cluster) -> Result<bool, Error> {
        super::require_operator(cluster).await?;
        let mut live = self.live(cluster).await?;
        let owner = Owner::of(live.as_ref().unwrap_or(&self.document));
        let current = live.as_ref().and_then(|live| live.annotation(FILES_ANNOTATION));
        if live.is_none() {
            // Files that no Stack comes to own would stay for ever.
            cluster.create(STACK, &self.document, Mode::DryRun).await?;
        }
        let files = self.write_files(Archives { cluster, owner: &owner }, current).await?;
        let mut tries = 1;
        let (stack, changed) = loop {
            match self.put(cluster, live.as_ref(), files.as_deref()).await {
                Err(Error::Cluster(error)) if error.is_conflict() && tries < TRIES => tries += 1,
                result => break result?,
            }
            live = self.live(cluster).await?;
        };
        tidy_files(cluster, &stack).await?;
        Ok(changed)
    }

    pub(super) async fn live(&self, cluster: &Cluster) -> Result<Option<Object>, Error> {
        Ok(cluster.get(STACK, Some(self.namespace()), self.name()).await?)
    }

    /// The name of the archive that holds the files. It is random, since a digest would give secrets away.
    async fn write_files(&self, archives: Archives<'_>, current: Option<&str>) -> Result<Option<String>, Error> {
        if self.bundle == Bundle::default() {
            return Ok(None);
        }
        if let Some(name) = current
            && archives.read(name).await.is_ok_and(|stored: Bundle| stored == self.bundle)
        {
            return Ok(Some(name.into()));
        }
        let name = format!("{}{:08x}", files_prefix(self.name()), fastrand::u32(..));
        archives.write(&name, &self.bundle).await.map(|()| Some(name))
    }

    /// Replaces the whole `spec`, since a patch could not keep a null. A pause stays, unless the file
    /// itself speaks of it.
    async fn put(
        &self,
        cluster: &Cluster,
        live: Option<&Object>,
        files: Option<&str>,
    ) -> Result<(Object, bool), Error> {
        let mut stack = live.unwrap_or(&self.document).clone();
        let paused = stack["spec"]["rollout"]["paused"].as_bool();
        stack.set(&["spec"], self.document["spec"].clone());
        if paused == Some(true) && stack["spec"]["rollout"]["paused"].is_null() {
            stack.set(&["spec", "rollout", "paused"], true);
        }
        for key in ["labels", "annotations"] {
            for entry in self.document["metadata"][key].entries() {
                stack.set(&["metadata", key, &entry.key], entry.value.clone());
            }
        }
        match files {
            Some(name) => stack.set_annotation(FILES_ANNOTATION, name),
            None => _ = stack.at_mut(&["metadata", "annotations"]).map(|it| it.remove(FILES_ANNOTATION)),
        }
        let stored = match live {
            None => cluster.create(STACK, &stack, Mode::Write).await?,
            Some(_) => cluster.update(STACK, &stack).await?,
        };
        let version = |stack: &Object| stack["metadata"]["resourceVersion"].text().to_owned();
        let changed = live.map(version) != Some(version(&stored));
        Ok((stored, changed))
    }
}

fn is_at_variable(problem: &Problem) -> bool {
    let place = problem.location.as_ref();
    place.is_some_and(|place| place.source.text()[place.range()].trim_matches(['"', '\'']).starts_with("${"))
}

fn files_prefix(stack: &str) -> String {
    format!("dunnage.{stack}.files-")
}

/// Makes the Stack's files go with it, and deletes those that it no longer names.
async fn tidy_files(cluster: &Cluster, stack: &Object) -> Result<(), Error> {
    let (owner, prefix) = (Owner::of(stack), files_prefix(stack.name()));
    let archives = Archives { cluster, owner: &owner };
    let current = stack.annotation(FILES_ANNOTATION).and_then(|name| name.strip_prefix(&prefix));
    for (name, part) in archives.parts(&prefix).await? {
        if Some(name.as_str()) != current {
            archives.delete(&part).await?;
        } else if !owner.owns(&part) {
            let patch = json!({ "metadata": { "ownerReferences": [owner.reference()] } });
            cluster.merge(Resource::SECRET, &part, patch).await?;
        }
    }
    Ok(())
}
