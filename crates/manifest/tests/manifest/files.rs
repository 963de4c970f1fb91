//! Folders and kustomizations.

use std::fs;
use std::path::Path;

use dunnage_manifest::{Input, Variables, discover, load};

use crate::HEAD;

fn write(root: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
}

#[test]
fn a_walk_gives_root_kustomizations_and_loose_files() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    write(
        root,
        &[
            (".github/ci.yaml", ""),
            ("README.md", ""),
            ("a.YML", HEAD),
            ("base/kustomization.yaml", "resources: [map.yaml]"),
            ("base/map.yaml", HEAD),
            ("extra/kustomization.yaml", "kind: Component"),
            ("prod/kustomization.yaml", "resources: [../base, ../used.yaml]"),
            ("prod/patches/one.yaml", HEAD),
            ("used.yaml", HEAD),
        ],
    );
    assert_eq!(discover(root).unwrap(), [Input::File(root.join("a.YML")), Input::Kustomization(root.join("prod"))]);
}

#[test]
fn a_missing_path_is_named() {
    let loaded = load(Path::new("no/such.yaml"), &Variables::default());
    assert_eq!(loaded.problems[0].to_string(), "no/such.yaml does not exist");
}
