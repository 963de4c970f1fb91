//! `when`, `dependsOn`, `omit` and `remove`.

use dunnage_manifest::{ClusterFacts, KubernetesVersion, Platform};

use crate::{app, refusal, render, render_for};

#[test]
fn when_looks_at_platform_version_and_variables() {
    let version = Some(KubernetesVersion::v1(30));
    let facts = ClusterFacts { platform: Some(Platform::Eks), version, ..ClusterFacts::default() };
    let cases = [
        ("platform: eks", true),
        ("platform: [aks, k3s]", false),
        ("notPlatform: eks", false),
        ("kubernetes: 1.30", true),
        ("kubernetes: 1.29", false),
        ("kubernetes: '>=1.29, <=v1.30'", true),
        ("kubernetes: '>1.30'", false),
        ("variables: {OAUTH: false}", true),
        ("variables: {OAUTH: false, UNSET: x}", false),
    ];
    for (when, holds) in cases {
        let rendered = render_for(&facts, &app(&format!("when: {{{when}}}"), "variables: {OAUTH: false}")).unwrap();
        assert_eq!((rendered.addons.len() == 1, rendered.notes.is_empty()), (holds, holds), "{when}");
    }
}

#[test]
fn add_ons_follow_what_they_depend_on() {
    let rendered = render(
        "addons: [{name: a, manifests: app, dependsOn: [b, c]}, {name: b, manifests: app}, \
         {name: c, manifests: app, when: {platform: aks}}]",
    );
    let order: Vec<_> = rendered.addons.iter().map(|addon| (addon.name.as_str(), addon.depends_on.join(","))).collect();
    assert_eq!(order, [("b", String::new()), ("a", "b".to_owned())]);
    assert!(refusal(&app("dependsOn: [ap]", "")).contains("no add-on is named `ap`; did you mean `app`?"));
    assert!(refusal(&app("dependsOn: [app]", "")).contains("goes round in a circle, among: app"));
}

#[test]
fn omit_leaves_out_files_and_objects() {
    for omit in ["files: [node.yaml]", "files: ['app/n*']", "object: {kind: DaemonSet}"] {
        let rendered = render(&app(&format!("omit: [{{{omit}}}]"), ""));
        assert_eq!(rendered.objects().map(|object| object.name()).collect::<Vec<_>>(), ["config"]);
    }
}

#[test]
fn an_omit_that_matches_nothing_is_an_error_where_it_applies() {
    assert!(refusal(&app("omit: [{files: [node.yaml, old.yaml]}]", "")).contains("no file like `old.yaml` to omit"));
    assert_eq!(render(&app("omit: [{files: [old.yaml], when: {platform: aks}}]", "")).objects().count(), 2);
}

#[test]
fn remove_names_objects_where_it_applies() {
    let remove = "remove: [{apiVersion: apps/v1, kind: Deployment, namespace: ns, name: old}, \
                  {apiVersion: v1, kind: Service, name: other, when: {platform: aks}}]";
    let removals = &render(&app(remove, "")).addons[0].removals;
    let named: Vec<_> = removals.iter().map(|removal| (removal.id.group.as_str(), removal.id.to_string())).collect();
    assert_eq!(named, [("apps", "Deployment ns/old".to_owned())]);
}
