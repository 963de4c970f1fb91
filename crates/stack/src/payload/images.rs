//! A payload's `image-references`, under the add-on's `images` and the stack's mirror.

use std::collections::{BTreeMap, HashMap};

use dunnage_manifest::{Node, Object, Problem, suggestion};

use super::layout::Payload;
use crate::render::Job;
use crate::spec::Addon;

/// The key of `images` that names the release's own image.
pub(super) const RELEASE: &str = "release";

pub(super) struct Images {
    /// The image that the payload gives each tag.
    by_tag: BTreeMap<String, String>,
    /// What to run for each image that the payload names.
    wanted: HashMap<String, String>,
    pub release: Option<String>,
}

impl Images {
    pub fn new(payload: &Payload, addon: &Addon, reference: &str) -> Result<Self, Problem> {
        let tags = payload.image_references.iter().flat_map(|stream| stream["spec"]["tags"].items());
        let by_tag: BTreeMap<String, String> = tags
            .filter_map(|tag| Some((tag["name"].as_str()?.to_owned(), tag["from"]["name"].as_str()?.to_owned())))
            .collect();
        let mut wanted: HashMap<_, _> = by_tag.values().map(|image| (image.clone(), image.clone())).collect();
        for (tag, replacement) in addon.images.iter().filter(|(tag, _)| *tag != RELEASE) {
            let Some(image) = by_tag.get(tag) else {
                let known = by_tag.keys().map(String::as_str).chain([RELEASE]);
                return Err(Problem::invalid(format!("the payload has no image named `{tag}`"))
                    .with_help(suggestion(tag, known)));
            };
            wanted.insert(image.clone(), replacement.clone());
        }
        let release = addon.images.get(RELEASE).map(String::as_str).or(image_reference(reference));
        wanted.extend(release.map(|image| (image.to_owned(), image.to_owned())));
        Ok(Self { by_tag, wanted, release: release.map(str::to_owned) })
    }

    pub fn tagged(&self, tag: &str) -> Option<&str> {
        self.by_tag.get(tag).map(String::as_str)
    }

    /// Replaces images wherever they stand: operators are told their operands' in variables and arguments.
    pub fn redirect(&self, job: &mut Job<'_>, object: &mut Object) {
        // Containers' own images are mirrored later, with those of every other add-on.
        let own: Vec<Option<&String>> =
            object.containers().map(|container| self.wanted.get(container["image"].text())).collect();
        object.walk_mut(&mut |node| self.redirect_text(job, node));
        for (container, image) in object.containers_mut().zip(own) {
            if let Some(image) = image {
                container.set(&["image"], image.as_str());
            }
        }
    }

    pub fn redirect_text(&self, job: &mut Job<'_>, node: &mut Node) {
        let is_boundary = |letter: char| !letter.is_ascii_alphanumeric() && !"._-/:@".contains(letter);
        if !node.text().split(is_boundary).any(|word| self.wanted.contains_key(word)) {
            return;
        }
        let mut text = String::new();
        for piece in node.text().split_inclusive(is_boundary) {
            let word = piece.trim_end_matches(is_boundary);
            text += self.wanted.get(word).map(|wanted| job.image(wanted)).as_deref().unwrap_or(word);
            text += &piece[word.len()..];
        }
        node.replace(text);
    }
}

/// The image that a `payload` names, if it names one: `oci://IMAGE`, or an image with a registry and a tag or
/// digest. Anything else is a path.
pub fn image_reference(reference: &str) -> Option<&str> {
    if reference.contains("://") {
        return reference.strip_prefix("oci://");
    }
    let (registry, rest) = reference.split_once('/')?;
    let is_registry = registry == "localhost" || (registry.contains(['.', ':']) && !registry.starts_with('.'));
    (is_registry && rest.contains(':')).then_some(reference)
}
