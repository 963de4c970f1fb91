//! Each example runs, and real kustomize and Flux read exports back as the objects that `render` gives.
#![cfg(any(feature = "sandbox", clippy))]

mod examples;
mod sources;
mod tools;

use dunnage_e2e::{Cmd, Folder, dunnage};
use serde_json::Value;

type Values<'a> = &'a [(&'a str, &'a str)];

/// The objects of some YAML, in a fixed order and without the never-prune marks.
fn objects(yaml: &str) -> Vec<Value> {
    let mut objects: Vec<Value> = serde_saphyr::from_multiple(yaml).unwrap();
    for metadata in objects.iter_mut().filter_map(|object| object["metadata"].as_object_mut()) {
        let Some(Value::Object(annotations)) = metadata.get_mut("annotations") else { continue };
        annotations.remove("kustomize.toolkit.fluxcd.io/prune");
        annotations.remove("argocd.argoproj.io/sync-options");
        if annotations.is_empty() {
            metadata.remove("annotations");
        }
    }
    objects.sort_by_cached_key(Value::to_string);
    assert!(!objects.is_empty());
    objects
}

fn render(stack: &std::path::Path, values: Values) -> Vec<Value> {
    let flags = values.iter().map(|(name, value)| format!("--var={name}={value}"));
    objects(&dunnage("render").arg(stack).args(flags).ok().stdout)
}

fn export(target: &str, stack: &std::path::Path) -> Folder {
    let out = Folder::empty();
    dunnage("export").words(target).arg(stack).arg("--out").arg(out.path()).ok();
    out
}

fn build(folder: &std::path::Path) -> String {
    Cmd::new("kustomize").arg("build").arg(folder).ok().stdout
}

fn fill(template: &str, values: Values) -> String {
    let command = Cmd::new("flux").words("envsubst --strict").stdin(template);
    values.iter().fold(command, |command, (name, value)| command.env(name, value)).ok().stdout
}

/// What Flux would apply from an export: each add-on, built and then filled.
fn as_flux(out: &Folder, values: Values) -> String {
    let addons = out.join("addons").read_dir().unwrap().map(|addon| fill(&build(&addon.unwrap().path()), values));
    addons.collect::<Vec<_>>().join("---\n")
}
