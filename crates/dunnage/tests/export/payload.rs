//! Writing payloads.

use crate::dunnage;
use crate::release::{OTHERS, OURS, object, release, rendered, use_payload};

const EXPORT: &str = "export payload --out out";

#[test]
fn an_export_reads_back_as_the_same_objects_and_removals() {
    let untouched = format!("# a comment\n{}", object("others", OTHERS, ""));
    let template =
        object("patched", OURS, r#"a: '{{ "{{ x }}" }} {{ .ClusterProfile }}'"#) + &object("omitted", OURS, "");
    let folder = release(&[
        ("manifests/0000_00_own_a.yaml", template),
        ("manifests/0000_00_own_deployment.yaml", object("unfilled", OURS, "a: '{{ .ReleaseImage }}'")),
        (
            "release-manifests/0000_50_a_image.yaml",
            object("image", OURS, "a: 'example.com/operand:1'") + &object("old", OURS, ""),
        ),
        ("release-manifests/0000_50_a_others.yaml", untouched.clone()),
        (
            "release-manifests/0000_60_a_gone.yaml",
            object("gone", &format!("{OURS}, release.openshift.io/delete: 'true'"), ""),
        ),
    ]);
    let changes = "omit: [{files: ['*_deployment.yaml']}, {object: {name: omitted}}], images: {operand: 'example.com/mine:2'}, \
                   remove: [{apiVersion: v1, kind: ConfigMap, namespace: default, name: old}], \
                   patches: [{target: {name: patched}, patch: {data: {b: new}}}]";
    use_payload(&folder, "in", changes);
    let mut before = rendered(&folder);
    assert_eq!((before.objects.len(), before.removals.len()), (2, 2));
    dunnage(&folder, EXPORT).ok();

    use_payload(&folder, "out", "");
    let after = rendered(&folder);
    before.removals.reverse();
    assert_eq!(after.removals, before.removals);
    assert!(after.objects.iter().map(|placed| &placed.object).eq(before.objects.iter().map(|placed| &placed.object)));
    assert_eq!(folder.read("out/release-manifests/0000_50_a_others.yaml"), untouched);
    assert!(folder.read("out/release-manifests/image-references").contains("example.com/mine:2"));
}

#[test]
fn a_component_becomes_a_whole_release() {
    let folder = dunnage_e2e::Folder::empty();
    folder.write("in/01_a.yaml", object("a", OURS, ""));
    use_payload(&folder, "in", "");
    let before = rendered(&folder);
    dunnage(&folder, EXPORT).ok();
    for path in [
        "manifests",
        "release-manifests/release-metadata",
        "release-manifests/image-references",
        "release-manifests/0000_50_release_01_a.yaml",
    ] {
        assert!(folder.join("out").join(path).exists(), "{path}");
    }
    use_payload(&folder, "out", "");
    assert_eq!(rendered(&folder), before);
}

#[test]
fn the_version_operator_is_never_told_to_delete_volumes() {
    let folder = release(&[("release-manifests/a.yaml", object("a", OURS, ""))]);
    let crd = |name| {
        format!("remove: [{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, name: {name}}}]")
    };
    use_payload(&folder, "in", &crd("volumesnapshots.snapshot.storage.k8s.io"));
    dunnage(&folder, EXPORT).exits(1).says("is kept while it holds data");
    use_payload(&folder, "in", &crd("widgets.example.com"));
    dunnage(&folder, EXPORT).ok().says("with all that they hold: CustomResourceDefinition widgets.example.com");
    dunnage(&folder, "export flux --out out").exits(1).says("the run levels of the payload release");
}
