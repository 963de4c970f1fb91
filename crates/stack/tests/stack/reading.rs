//! The Stack document, and the paths that lead to one.

use std::fs;

use dunnage_manifest::{ClusterFacts, Variables};
use dunnage_stack::{Context, read_paths};

use crate::{CONFIG, WORKLOAD, app, refusal, render};

#[test]
fn mistakes_are_named_at_their_place() {
    let cases = [
        ("adons: []", "dunnage.yaml:5:3: unknown key `adons`; did you mean `addons`?"),
        ("addons: {driver: local}", "dunnage.yaml:5:12: expected a list, found a mapping"),
        ("addons: [local]", "dunnage.yaml:5:12: expected a mapping, found a string"),
        ("addons: [{name: a}]", "dunnage.yaml:5:13: an add-on needs one source"),
        ("addons: [{manifests: app}]", "dunnage.yaml:5:13: an add-on has no name"),
        ("addons: [{name: A_b, manifests: app}]", "dunnage.yaml:5:13: `A_b` cannot name an add-on"),
        ("addons: []\n  addons: []", "dunnage.yaml:6:3: `addons` is written twice"),
        ("{addons: [], platform: k3z}", "dunnage.yaml:5:26: unknown value `k3z`; did you mean `k3s`?"),
        (&app("version: v1", ""), "dunnage.yaml:5:50: `version` does not apply to manifests"),
        (&app("when: {platform: [eks, akz]}", ""), "dunnage.yaml:5:59: unknown value `akz`; did you mean `aks`?"),
        (&app("", "kubeletDir: kubelet"), "dunnage.yaml:5:57: `kubeletDir` is not an absolute path"),
    ];
    for (spec, expected) in cases {
        assert!(refusal(spec).starts_with(expected), "{}", refusal(spec));
    }
}

#[test]
fn a_proxy_password_is_refused_and_not_repeated() {
    let message = refusal(&app("", "proxy: {httpsProxy: 'http://me:hunter2@proxy:3128'}"));
    assert!(message.contains("proxy.secret") && !message.contains("hunter2"), "{message}");
}

#[test]
fn without_a_folder_no_local_file_is_read() {
    let message = refusal("addons: [{name: a, manifests: /etc/hostname}]");
    assert!(message.contains("cannot read the local path /etc/hostname"), "{message}");
}

#[test]
fn values_fill_the_stack_and_its_manifests_as_text() {
    let rendered = render(&app("namespace: 'ns-${SITE}'", "variables: {SITE: 01, LEVEL: \"a\\nb: ${SITE}\"}"));
    let config = rendered.objects().next().unwrap();
    assert_eq!((config.namespace(), config["data"]["level"].text()), (Some("ns-01"), "a\nb: ${SITE}"));
}

#[test]
fn a_stack_saved_from_a_cluster_reads_like_the_original() {
    let folder = tempfile::tempdir().unwrap();
    let saved = "apiVersion: v1\nkind: List\nitems:\n- apiVersion: dunnage.dev/v1alpha1\n  kind: Stack\n  \
        metadata: {name: s, uid: u, generation: 2, managedFields: [], annotations: {last: '${GONE}'}}\n  \
        spec: {variables: {LEVEL: '2'}, addons: [{name: app, manifests: ./config.yaml}]}\n  status: {ready: 1}\n";
    fs::write(folder.path().join("dunnage.yaml"), saved).unwrap();
    fs::write(folder.path().join("config.yaml"), CONFIG).unwrap();
    let overriding = Variables::new([("LEVEL".to_owned(), "3".to_owned())]);
    let given = read_paths(&[folder.path().to_owned()], None, &overriding).unwrap();
    let stack = given.stack.resolve(&overriding).unwrap();
    let rendered = stack.render(Context::new(&ClusterFacts::default(), &given.inputs)).unwrap();
    assert_eq!(rendered.objects().map(|object| object["data"]["level"].text()).collect::<Vec<_>>(), ["3"]);
}

#[test]
fn plain_manifests_pass_through_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("My Driver.yaml");
    fs::write(&path, format!("{CONFIG}\n---{WORKLOAD}")).unwrap();
    let none = Variables::default();
    let given = read_paths(std::slice::from_ref(&path), None, &none).unwrap();
    let facts = ClusterFacts::default();
    let rendered = given.stack.resolve(&none).unwrap().render(Context::new(&facts, &given.inputs)).unwrap();
    assert_eq!((rendered.name.as_str(), given.name_is_guessed), ("my-driver", true));
    assert!(rendered.objects().eq(&dunnage_manifest::load(&path, &none).objects));
}

#[test]
fn empty_input_is_a_problem() {
    let folder = tempfile::tempdir().unwrap();
    let (none, facts) = (Variables::default(), ClusterFacts::default());
    let given = read_paths(&[folder.path().to_owned()], Some("s"), &none).unwrap();
    let problems = given.stack.resolve(&none).unwrap().render(Context::new(&facts, &given.inputs)).unwrap_err();
    assert!(problems.to_string().starts_with("there are no objects in the given manifests"));
}
