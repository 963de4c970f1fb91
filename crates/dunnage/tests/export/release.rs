//! Reading payloads.

use dunnage_e2e::Folder;
use dunnage_manifest::{ClusterFacts, Variables};
use dunnage_stack::{Context, RenderedAddon, read_paths};

use crate::{dunnage, names, render};

pub const OURS: &str = "include.release.openshift.io/self-managed-high-availability: 'true'";
pub const OTHERS: &str = "include.release.openshift.io/other: 'true'";

pub fn object(name: &str, annotations: &str, data: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n  namespace: default\n  annotations: {{{annotations}}}\ndata: {{{data}}}\n"
    )
}

pub fn use_payload(folder: &Folder, path: &str, keys: &str) {
    folder.write_stack("release", &format!("addons: [{{name: release, payload: {path}, {keys}}}]"));
}

/// A release of version 4.1.0, whose one image is tagged `operand`.
pub fn release(files: &[(&str, String)]) -> Folder {
    let folder = Folder::empty();
    files.iter().for_each(|(path, text)| _ = folder.write(&format!("in/{path}"), text));
    folder.write("in/release-manifests/release-metadata", r#"{"kind": "cincinnati-metadata-v0", "version": "4.1.0"}"#);
    let tags = "[{name: operand, from: {name: 'example.com/operand:1'}}]";
    folder.write("in/release-manifests/image-references", format!("metadata: {{name: 4.1.0}}\nspec: {{tags: {tags}}}"));
    use_payload(&folder, "in", "");
    folder
}

/// With what `render` does not print.
pub fn rendered(folder: &Folder) -> RenderedAddon {
    let mut given = read_paths(&[folder.join("dunnage.yaml")], None, &Variables::default()).unwrap();
    let stack = given.stack.resolve(&Variables::default()).unwrap();
    dunnage_engine::fetch::blocking(&stack, &mut given.inputs).unwrap();
    stack.render(Context::new(&ClusterFacts::default(), &given.inputs)).unwrap().addons.remove(0)
}

fn levels(folder: &Folder) -> Vec<String> {
    let describe = |placed: dunnage_stack::Placed| {
        let level = placed.run_level.unwrap();
        format!("{} {} {}", level.step, level.component, placed.object.name())
    };
    rendered(folder).objects.into_iter().map(describe).collect()
}

#[test]
fn file_names_give_run_levels() {
    let files = [
        ("release-manifests/0000_50_b-c_01_x.yaml", "c"),
        ("release-manifests/0000_50_a_01.json", "b"),
        ("release-manifests/0000_5_a_x.yml", "d"),
        ("release-manifests/zz.yaml", "e"),
        ("release-manifests/deep/0000_01_a_x.yaml", "ignored"),
        ("release-manifests/0000_01_a_x.txt", "ignored"),
        ("manifests/0000_90_own_x.yaml", "a"),
    ];
    let folder = release(&files.map(|(path, name)| (path, object(name, OURS, ""))));
    assert_eq!(levels(&folder), ["0 own a", "1 a b", "1 b-c c", "2 a d", "3 zz.yaml e"]);
}

#[test]
fn a_components_plain_files_run_at_level_50() {
    let folder = Folder::empty();
    for (file, name) in [("0000_90_op_x.yaml", "c"), ("02_x.yaml", "b"), ("0000_49_op_x.yaml", "a")] {
        folder.write(&format!("in/{file}"), object(name, OURS, "rule: '{{ $labels.pod }} ${X}'"));
    }
    use_payload(&folder, "in", "");
    assert_eq!(levels(&folder), ["0 op a", "1 release b", "2 op c"]);
    assert_eq!(render(&folder, "--var X=1")[0]["data"]["rule"].text(), "{{ $labels.pod }} ${X}");
}

#[test]
fn annotations_choose_the_objects() {
    let cases = [
        ("plain", ""),
        ("excluded", "exclude.release.openshift.io/lab: 'true'"),
        ("capable", "capability.openshift.io/name: Storage+Console"),
        ("preview", "release.openshift.io/feature-set: 'TechPreviewNoUpgrade,CustomNoUpgrade'"),
        ("stable", "release.openshift.io/feature-set: Default"),
        ("untrimmed", "release.openshift.io/feature-set: 'Default, OKD'"),
        ("gated", "release.openshift.io/feature-gate: 'A, -B'"),
        ("both", "release.openshift.io/feature-gate: '-B', release.openshift.io/feature-set: Default"),
        ("no-crd", "release.openshift.io/major-version: '4'"),
    ];
    let mut text: String = cases.map(|(name, more)| object(name, &format!("{OURS}, {more}"), "")).concat();
    text += &(object("others", OTHERS, "") + &object("bare", "", ""));
    for (name, major) in [("four", "4,5"), ("not-four", "-4"), ("not-five", "-5")] {
        let gate = object(name, &format!("{OURS}, release.openshift.io/major-version: '{major}'"), "");
        text += &gate.replace("v1\nkind: ConfigMap", "config.openshift.io/v1\nkind: FeatureGate");
    }
    let folder = release(&[("release-manifests/all.yaml", text)]);
    for (keys, expected) in [
        ("", "plain excluded capable stable four not-five"),
        ("profile: other", "others"),
        ("exclude: lab, capabilities: [Storage], featureGates: [A]", "plain stable gated four not-five"),
        ("featureSet: CustomNoUpgrade, featureGates: [A, B]", "plain excluded capable preview four not-five"),
    ] {
        use_payload(&folder, "in", keys);
        assert_eq!(names(&render(&folder, "")).join(" "), expected, "{keys}");
    }
    for (keys, help) in
        [("profile: otter", "`other`"), ("capabilities: [storage]", "`Storage`"), ("featureSet: default", "`Default`")]
    {
        use_payload(&folder, "in", keys);
        dunnage(&folder, "render").exits(2).says(&format!("did you mean {help}"));
    }
}

#[test]
fn annotations_create_once_and_delete() {
    let marked = |name, annotation| object(name, &format!("{OURS}, release.openshift.io/{annotation}"), "");
    let folder = release(&[(
        "release-manifests/a.yaml",
        marked("once", "create-only: 'True'") + &marked("old", "delete: 'true'"),
    )]);
    let addon = rendered(&folder);
    assert!(addon.objects.len() == 1 && addon.objects[0].create_only);
    assert_eq!(addon.removals[0].id.name, "old");

    folder.write("in/release-manifests/a.yaml", marked("old", "delete: 'yes'"));
    dunnage(&folder, "render").exits(2).says("ConfigMap default/old has a bad").says("a.yaml:7");
    folder.write("in/release-manifests/a.yaml", object("twin", OURS, "").repeat(2));
    dunnage(&folder, "render").exits(2).says("is in release-manifests/a.yaml twice");
}

#[test]
fn templates_and_images_follow_the_stack() {
    let data = r#"a: '{{.ReleaseImage}} {{ .ClusterProfile }} {{ "{{ \"x\" }}" }}', b: '--image={{ index .Images "operand" }},example.com/operand:10'"#;
    let folder = release(&[("manifests/a.yaml", object("a", OTHERS, data))]);
    use_payload(&folder, "in", "profile: other");
    dunnage(&folder, "render").exits(2).says("images: {release: IMAGE}");

    let addon = "{name: release, payload: in, profile: other, images: {release: 'example.com/release:1', operand: 'example.com/mine:2'}}";
    folder.write_stack("release", &format!("registryMirror: mirror.example.com\naddons: [{addon}]"));
    let data = &render(&folder, "")[0]["data"];
    assert_eq!(data["a"].text(), r#"mirror.example.com/release:1 other {{ "x" }}"#);
    assert_eq!(data["b"].text(), "--image=mirror.example.com/mine:2,example.com/operand:10");
    dunnage(&folder, "render --images").ok().says("example.com/mine:2 mirror.example.com/mine:2");

    folder.write("in/manifests/a.yaml", "# {{ range .Images }}");
    dunnage(&folder, "render").exits(2).says("template action is not supported").says("a.yaml:1:3");
}

#[test]
fn an_omission_must_match_something_of_any_profile() {
    let files = [("a", OURS), ("b", OURS), ("c", OTHERS)].map(|(name, profile)| object(name, profile, ""));
    let folder = release(&[
        ("release-manifests/a.yaml", files[0].clone()),
        ("release-manifests/rest.yaml", files[1..].concat()),
    ]);
    use_payload(
        &folder,
        "in",
        "omit: [{files: ['a.*']}, {object: {name: c}}, {files: [none], when: {platform: powervs}}]",
    );
    assert_eq!(names(&render(&folder, "")), ["b"]);
    dunnage(&folder, "render --platform powervs").exits(2).says("there is no file like `none` to omit");
}
