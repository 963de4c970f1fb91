//! OpenShift release payloads to objects, as OpenShift's version operator reads them.

mod images;
mod layout;
mod levels;
mod rewrite;
mod selection;
mod template;

use std::collections::HashSet;
use std::sync::Arc;

use dunnage_manifest::{Node, Object, ObjectId, Problem, Problems, Source, Variables, read};
pub use images::image_reference;
use itertools::Itertools;
pub use layout::is_payload_file;
pub use rewrite::{Rewritten, rewrite};
use serde_json::json;

use self::images::Images;
use self::layout::{File, Payload};
use self::selection::Selection;
use crate::omit::Omissions;
use crate::render::Job;
use crate::spec::Addon;
use crate::{AddonKind, Placed, Removal, RenderedAddon};

const DELETE: &str = "release.openshift.io/delete";

pub(crate) fn render(
    job: &mut Job<'_>,
    addon: &Addon,
    node: &Node,
    reference: &str,
    omissions: &mut Omissions,
) -> RenderedAddon {
    let rendered = Reader::new(job, addon, reference).and_then(|reader| reader.render(job, omissions));
    rendered.unwrap_or_else(|problems| {
        problems.0.into_iter().for_each(|problem| job.report(problem, &node["payload"]));
        RenderedAddon { kind: AddonKind::Payload, ..RenderedAddon::default() }
    })
}

/// A payload, as one add-on sees it.
struct Reader<'a> {
    payload: Payload,
    selection: Selection<'a>,
    images: Images,
    /// What the add-on's `remove` names is not installed first.
    removed: HashSet<ObjectId>,
}

impl<'a> Reader<'a> {
    fn new(job: &Job<'_>, addon: &'a Addon, reference: &str) -> Result<Self, Problems> {
        let files = job.context.inputs.fetched.get(reference);
        let files = files.ok_or_else(|| Problem::invalid(format!("{reference} was not fetched")))?;
        let payload = Payload::new(files, reference, addon.name())?;

        Ok(Self {
            selection: Selection::new(addon, payload.version.as_ref())?,
            images: Images::new(&payload, addon, reference)?,
            removed: removed(job, addon).map(|object| object.id()).collect(),
            payload,
        })
    }

    fn render(&self, job: &mut Job<'_>, omissions: &mut Omissions) -> Result<RenderedAddon, Problems> {
        let mut problems = Vec::new();
        let mut files = Vec::new();
        for file in self.payload.files.iter().filter(|file| !omissions.omits_file(&file.path)) {
            match self.objects(file) {
                Ok(objects) => files.push((file, objects)),
                Err(found) => problems.extend(found.0),
            }
        }
        Problems::unless_any(problems, ())?;
        self.selection.check_against(files.iter().flat_map(|(_, objects)| objects))?;
        for (_, objects) in &mut files {
            objects.retain(|object| self.is_kept(object, omissions) && self.selection.includes(object));
        }
        files.retain(|(_, objects)| !objects.is_empty());

        let mut addon = RenderedAddon { kind: AddonKind::Payload, ..RenderedAddon::default() };
        let levels = levels::of(files.iter().map(|(file, _)| file.name()));
        for ((_, objects), level) in files.into_iter().zip(levels) {
            for mut object in objects {
                if is_deletion(&object)? {
                    addon.removals.push(Removal { api_version: object.api_version().to_owned(), id: object.id() });
                } else {
                    self.images.redirect(job, &mut object);
                    addon.objects.push(Placed { run_level: Some(level.clone()), ..object.into() });
                }
            }
        }
        Ok(addon)
    }

    fn is_kept(&self, object: &Object, omissions: &mut Omissions) -> bool {
        !omissions.omits(object) && !self.removed.contains(&object.id())
    }

    /// A file's objects, of every profile. Variables are never filled: payloads are full of scripts.
    fn objects(&self, file: &File) -> Result<Vec<Object>, Problems> {
        let objects = read(&self.text(file)?, &Variables::default()).into_objects()?;
        let repeated = objects.iter().duplicates_by(|object| object.id()).map(|object| {
            Problem::invalid(format!("{} is in {} twice", object.id(), file.path))
                .with_help("remove one, or move it to a file of its own")
                .at(object.origin.clone())
        });
        Problems::unless_any(repeated.collect(), objects)
    }

    fn text(&self, file: &File) -> Result<Arc<Source>, Problem> {
        if file.is_template {
            template::fill(&file.source, self.selection.profile, &self.images)
        } else {
            Ok(Arc::clone(&file.source))
        }
    }
}

/// What the add-on's `remove` names on this cluster, as objects with nothing but a name.
fn removed(job: &Job<'_>, addon: &Addon) -> impl Iterator<Item = Object> {
    addon.remove.iter().filter(|remove| job.holds(remove.when.as_ref())).map(|remove| {
        let mut object = Object::from_json(
            json!({"apiVersion": remove.api_version, "kind": remove.kind, "metadata": {"name": remove.name}}),
        );
        remove.namespace.iter().for_each(|namespace| object.set_namespace(namespace));
        object
    })
}

fn is_deletion(object: &Object) -> Result<bool, Problem> {
    match object["metadata"]["annotations"].get(DELETE) {
        None => Ok(false),
        Some(value) if value.text() == "true" => Ok(true),
        Some(value) => Err(Problem::invalid(format!("{} has a bad `{DELETE}` annotation", object.id()))
            .with_help("write exactly \"true\", in quotes, or remove it")
            .at(object.locate(value.span))),
    }
}
