//! The part of Go's templates that the version operator's own manifests use.

use std::sync::Arc;

use dunnage_manifest::{Location, Problem, Source, Span};

use super::images::{Images, RELEASE};

/// Fills `.ReleaseImage`, `.ClusterProfile`, `index .Images "TAG"` and quoted text.
pub(super) fn fill(source: &Arc<Source>, profile: &str, images: &Images) -> Result<Arc<Source>, Problem> {
    let mut filled = String::new();
    let mut rest = source.text();
    while let Some((before, inside)) = rest.split_once("{{") {
        let start = source.text().len() - inside.len() - 2;
        let (value, after) = action(inside, profile, images)
            .map_err(|problem| problem.at(Location::new(source, Span::new(start, start + 2))))?;
        filled += before;
        filled += &value;
        rest = after;
    }
    Ok(Source::new(source.name(), filled + rest))
}

/// A template that gives exactly `text`.
pub(super) fn escape(text: &str) -> String {
    text.replace("{{", "{{`{{`}}")
}

/// The value of the action that `text` begins inside of, and what follows its `}}`.
fn action<'a>(text: &'a str, profile: &str, images: &Images) -> Result<(String, &'a str), Problem> {
    let text = text.trim_start();
    let (value, rest) = if let Some(rest) = text.strip_prefix(".ReleaseImage") {
        let unknown = || {
            Problem::invalid("this file needs the name of the release's image")
                .with_help(format!("give it as `images: {{{RELEASE}: IMAGE}}`, or `omit` the file"))
        };
        (images.release.clone().ok_or_else(unknown)?, rest)
    } else if let Some(rest) = text.strip_prefix(".ClusterProfile") {
        (profile.to_owned(), rest)
    } else if let Some(rest) = text.strip_prefix("index .Images ") {
        let (tag, rest) = quoted(rest.trim_start()).ok_or_else(unsupported)?;
        let unknown = || Problem::invalid(format!("the payload has no image named `{tag}`"));
        (images.tagged(&tag).ok_or_else(unknown)?.to_owned(), rest)
    } else {
        quoted(text).ok_or_else(unsupported)?
    };
    Ok((value, rest.trim_start().strip_prefix("}}").ok_or_else(unsupported)?))
}

/// The string that `text` begins with, and what follows it.
fn quoted(text: &str) -> Option<(String, &str)> {
    if let Some(raw) = text.strip_prefix('`') {
        return raw.split_once('`').map(|(value, rest)| (value.to_owned(), rest));
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let value = strings.next()?.ok()?;
    Some((value, &text[strings.byte_offset()..]))
}

fn unsupported() -> Problem {
    Problem::invalid("this template action is not supported").with_help(
        "only `.ReleaseImage`, `.ClusterProfile`, `index .Images \"TAG\"` and quoted text are; `omit` the file",
    )
}
