use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use dunnage_manifest::variables::uses;
use dunnage_manifest::{Node, Object, Span};

use crate::model::Set;
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "lost-dollar",
    about: "`{name}` stands where the same file has a variable `${name}`. Nothing fills it, and no tool \
            complains. In a key, or in an object's metadata, that is an error.",
    example: "
 apiVersion: v1
 kind: Namespace
 metadata:
   name: storage-${cluster}
   annotations:
-    owner: '{cluster}'
+    owner: '${cluster}'
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let given = set.context.variables.into_iter().flat_map(|variables| variables.values.keys());
    let given: HashSet<&str> = given.map(String::as_str).collect();
    let mut by_file = HashMap::new();
    for object in set.objects.iter().filter(|object| !object.is_crd()) {
        let Some(origin) = &object.origin else { continue };
        let names = by_file.entry(Arc::as_ptr(&origin.source)).or_insert_with(|| {
            uses(origin.source.text()).map(|found| found.name).chain(given.iter().copied()).collect::<HashSet<_>>()
        });
        if !names.is_empty() {
            // Manifests in a ConfigMap or Secret are judged as objects, and anything else there is a program's own.
            for entry in object.entries().iter().filter(|it| !matches!(it.key.as_str(), "data" | "stringData")) {
                entry.value.walk(&mut |node| search(out, object, node, names, entry.key == "metadata"));
            }
        }
    }
}

fn search(out: &mut Sink<'_>, object: &Object, node: &Node, names: &HashSet<&str>, is_metadata: bool) {
    let mut report = |name: &str, span: Span, is_certain: bool| {
        let (message, help) = (format!("`{{{name}}}` has lost its `$`"), format!("write `${{{name}}}`"));
        out.add(Severity::error_if(is_certain), object, span, &message, &help);
    };
    bare(node.text(), names).for_each(|name| report(name, node.span, is_metadata && !node.text().contains(' ')));
    for entry in node.entries() {
        bare(&entry.key, names).for_each(|name| report(name, entry.key_span, true));
    }
    // Unquoted, `{name}` is a mapping of one key to nothing.
    if let [entry] = node.entries()
        && entry.value.is_null()
        && names.contains(entry.key.as_str())
    {
        report(&entry.key, entry.key_span, is_metadata);
    }
}

/// Other templates write `{{name}}`, `%{name}` or `#{name}`.
fn bare<'a>(text: &'a str, names: &HashSet<&str>) -> impl Iterator<Item = &'a str> {
    let starts = text.match_indices('{').filter(|&(at, _)| !text[..at].ends_with(['$', '{', '%', '#']));
    starts.filter_map(|(at, _)| {
        let rest = &text[at + 1..];
        let (name, after) = rest.split_at(rest.find(|it: char| !it.is_alphanumeric() && it != '_')?);
        (after.starts_with('}') && names.contains(name)).then_some(name)
    })
}
