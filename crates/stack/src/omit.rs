//! `omit`: what an add-on leaves out.

use dunnage_manifest::{Location, Node, Object, Problem};
use globset::{GlobBuilder, GlobMatcher};

use crate::render::Job;
use crate::spec::{Addon, Target};

enum Matcher {
    File(GlobMatcher),
    Object(Target),
}

struct Omission {
    matcher: Matcher,
    description: String,
    location: Option<Location>,
    has_matched: bool,
}

/// The omissions whose `when` holds. It remembers which have matched, since one that never does is a mistake.
pub(crate) struct Omissions(Vec<Omission>);

impl Omissions {
    pub fn new(job: &mut Job<'_>, addon: &Addon, node: &Node) -> Self {
        let mut omissions = Vec::new();
        for (omit, node) in addon.omit.iter().zip(node["omit"].items()) {
            if !job.holds(omit.when.as_ref()) {
                continue;
            }
            let stack = job.stack;
            let mut add = |matcher, description, node| {
                omissions.push(Omission { matcher, description, location: stack.locate(node), has_matched: false });
            };
            for (pattern, node) in omit.files.iter().zip(node["files"].items()) {
                match GlobBuilder::new(&format!("**/{pattern}")).literal_separator(true).build() {
                    Ok(glob) => add(Matcher::File(glob.compile_matcher()), format!("file like `{pattern}`"), node),
                    Err(error) => job.report(Problem::invalid(format!("bad file pattern: {}", error.kind())), node),
                }
            }
            if let Some(target) = &omit.object {
                add(Matcher::Object(target.clone()), target.to_string(), &node["object"]);
            }
        }
        Self(omissions)
    }

    pub fn omits_file(&mut self, path: &str) -> bool {
        self.mark(|matcher| matches!(matcher, Matcher::File(glob) if glob.is_match(path)))
    }

    /// Whether the object, or the file that it came from, is left out.
    pub fn omits(&mut self, object: &Object) -> bool {
        let by_file = object.origin.as_ref().is_some_and(|origin| self.omits_file(origin.file()));
        self.mark(|matcher| matches!(matcher, Matcher::Object(target) if target.matches(&object.id()))) || by_file
    }

    fn mark(&mut self, matches: impl Fn(&Matcher) -> bool) -> bool {
        let matching = self.0.iter_mut().filter(|omission| matches(&omission.matcher));
        matching.map(|omission| omission.has_matched = true).count() > 0
    }

    pub fn unmatched(self) -> impl Iterator<Item = Problem> {
        self.0.into_iter().filter(|omission| !omission.has_matched).map(|omission| {
            Problem::invalid(format!("there is no {} to omit", omission.description))
                .with_help("it may have been renamed: correct or remove this entry")
                .at(omission.location)
        })
    }
}
