//! Brings in the files that a Stack refers to and rendering cannot read by itself: payloads, and whatever
//! lies at `oci://` or `configmap://`. No path in an archive is ever written to.

mod archive;
mod config_map;
mod folder;
mod layer;
mod registry;
#[cfg(test)]
mod tests;
mod tree;

use std::io;

pub use config_map::ConfigMaps;
use dunnage_manifest::{Node, Problem, ProblemKind, Problems, redact};
use dunnage_stack::payload::image_reference;
use dunnage_stack::{Files, Inputs, Resolved};

pub use self::tree::Content;
use self::tree::Tree;

/// Adds to `inputs` all that `stack` needs and they lack.
///
/// Without [`Inputs::folder`], nothing of this machine's is read: no path, and no registry credentials.
pub async fn all(stack: &Resolved, inputs: &mut Inputs, config_maps: Option<ConfigMaps<'_>>) -> Result<(), Problems> {
    let mut problems = Vec::new();
    for wanted in wanted(stack) {
        if inputs.fetched.contains_key(wanted.reference) {
            continue;
        }
        match one(wanted.reference, wanted.content, inputs, config_maps).await {
            Ok(files) => _ = inputs.fetched.insert(wanted.reference.to_owned(), files),
            Err(problem) => problems.push(problem.at(stack.locate(wanted.node))),
        }
    }
    Problems::unless_any(problems, ())
}

/// [`all`], for a command that talks to no cluster. It costs nothing when there is nothing to fetch.
pub fn blocking(stack: &Resolved, inputs: &mut Inputs) -> Result<(), Problems> {
    if wanted(stack).next().is_none() {
        return Ok(());
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| unreadable(format!("cannot start fetching: {error}")))?;
    runtime.block_on(all(stack, inputs, None))
}

struct Wanted<'a> {
    reference: &'a str,
    content: Content,
    node: &'a Node,
}

fn wanted(stack: &Resolved) -> impl Iterator<Item = Wanted<'_>> {
    stack.addons().filter_map(|(addon, node)| {
        if let Some(reference) = &addon.payload {
            return Some(Wanted { reference, content: Content::Payload, node: &node["payload"] });
        }
        let manifests = addon.manifests.as_deref().map(|reference| (reference, "manifests"));
        let (reference, key) = manifests.or(addon.driver_file().map(|reference| (reference, "driver")))?;
        reference.contains("://").then(|| Wanted { reference, content: Content::Manifests, node: &node[key] })
    })
}

/// The files at one reference, under the same rules as [`all`].
pub async fn one(
    reference: &str,
    content: Content,
    inputs: &Inputs,
    config_maps: Option<ConfigMaps<'_>>,
) -> Result<Files, Problem> {
    let mut tree = Tree::new(content);
    let mut name = redact::text(reference).into_owned();
    let tree = if let Some((config_map, cluster)) = reference.strip_prefix("configmap://").zip(config_maps) {
        cluster.read(config_map, &mut tree).await.map(|()| tree)
    } else if let Some(image) = image_reference(reference) {
        registry::pull(image, tree, inputs.folder.is_some()).await
    } else {
        let path = inputs.path(reference)?;
        name = path.display().to_string();
        let is_folder = path.metadata().map_err(|error| Problem::unreadable(&name, &error))?.is_dir();
        let read = if is_folder { folder::read } else { archive::read };
        read(&path, &mut tree).map(|()| tree)
    };
    tree.map_err(|error| explain(&name, error))?.into_files(&name)
}

fn explain(name: &str, error: io::Error) -> Problem {
    let kind = if error.kind() == io::ErrorKind::FileTooLarge { ProblemKind::Limit } else { ProblemKind::Unreadable };
    Problem::new(kind, format!("cannot fetch {name}: {}", redact::text(&error.to_string())))
}

fn unreadable(message: String) -> Problem {
    Problem::new(ProblemKind::Unreadable, message)
}
