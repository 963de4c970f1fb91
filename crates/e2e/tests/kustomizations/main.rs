//! Kustomizations as input, built by a real kubectl.
#![cfg(any(feature = "sandbox", clippy))]

use dunnage_e2e::{Cmd, Folder, binary, dunnage};

#[test]
fn a_kustomizations_findings_point_at_its_files() {
    let folder = Folder::empty();
    folder.write("base/kustomization.yaml", "resources: [class.yaml]");
    folder.write(
        "base/class.yaml",
        "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: fast}\nprovisioner: example.com/disk\nreclaimpolicy: Retain\n",
    );
    folder.write("prod/kustomization.yaml", "resources: [../base]\nnamePrefix: prod-");
    dunnage("render prod").dir(&folder).ok().says("name: prod-fast");
    dunnage("check prod").dir(&folder).exits(1).says("--> base/class.yaml:5:1");
    folder.write("prod/kustomization.yaml", "resources: [gone.yaml]");
    dunnage("render prod").dir(&folder).exits(2).says("cannot build the kustomization in prod").says("gone.yaml");
    Cmd::new(binary()).words("render base").dir(&folder).env("PATH", "").exits(2).says("kubectl is not on PATH");
}
