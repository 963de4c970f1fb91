//! References, settled by what a cluster is known to hold.

use dunnage_check::{Context, Lookup, Report, check};
use dunnage_manifest::{ClusterFacts, KubernetesVersion, Object};

use crate::{DRIVER, alarms, load};

const SOME_BINDING: &str = "
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: administrators}
roleRef: {kind: ClusterRole, name: cluster-admin}
subjects: [{kind: Group, name: 'system:masters'}]
";

/// Answers the rules' questions from `held` until they have no new ones, as `apply` does.
fn against(set: &str, held: &str) -> Report {
    let (objects, held) = (load(set).objects, load(&format!("{SOME_BINDING}---\n{held}")).objects);
    let mut facts = ClusterFacts { version: Some(KubernetesVersion::v1(34)), ..Default::default() };
    for _ in 0..3 {
        for lookup in check(&objects, Context::new(&facts)).lookups {
            let is_wanted = |object: &&Object| match &lookup {
                Lookup::One(id) => object.id() == *id,
                Lookup::All { group, kind } => object.is(group, kind),
            };
            facts.objects.extend(held.iter().filter(is_wanted).map(|object| (object.id(), object.clone())));
            if let Lookup::One(id) = lookup
                && !facts.objects.contains_key(&id)
            {
                facts.absent.insert(id);
            }
        }
    }
    check(&objects, Context::new(&facts))
}

/// The driver without one of its objects, and that object.
fn split_off(kind: &str) -> (String, &'static str) {
    let is_it = |document: &&str| document.contains(&format!("\nkind: {kind}\n"));
    let (taken, rest): (Vec<_>, Vec<_>) = DRIVER.split("---\n").partition(is_it);
    (rest.join("---\n"), taken[0])
}

#[test]
fn a_whole_set_asks_nothing() {
    assert!(check(&load(DRIVER).objects, Context::new(&ClusterFacts::default())).lookups.is_empty());
}

#[test]
fn what_the_set_lacks_is_an_error_only_if_the_cluster_lacks_it_too() {
    for (kind, expected) in [
        ("Namespace", "error missing-namespace"),
        ("ServiceAccount", "error missing-account"),
        ("ClusterRole", "error missing-permission"),
        ("ClusterRoleBinding", "error missing-permission"),
        ("CSIDriver", "error missing-sidecar"),
    ] {
        let (set, object) = split_off(kind);
        assert!(!crate::offline(&set).has_errors(), "{kind}");
        assert_eq!(alarms(&against(&set, object)), [""; 0], "{kind}");
        assert!(alarms(&against(&set, "")).contains(&expected.to_owned()), "{kind}");
    }
}

#[test]
fn a_dangling_binding_that_costs_nothing_does_not_block() {
    let dangling =
        split_off("ClusterRoleBinding").1.replace("provisioning", "extra").replace("provisioner", "metadata-reader");
    assert_eq!(alarms(&against(&format!("{DRIVER}---\n{dangling}"), "")), ["warning missing-role"]);
}

#[test]
fn a_secret_that_a_custom_resource_will_make_does_not_block() {
    let set = DRIVER.replace("emptyDir: {}", "secret: {secretName: serving}");
    let certificate =
        "---\n{apiVersion: example.com/v1, kind: Certificate, metadata: {name: c}, spec: {secretName: serving}}";
    assert_eq!(alarms(&against(&set, "")), ["error missing-config"]);
    assert_eq!(alarms(&against(&(set + certificate), "")), ["warning missing-config"]);
}

#[test]
fn installed_objects_are_judged_without_a_place() {
    let broken =
        load(&DRIVER.replace("/sockets/csi.sock", "/sockets/other.sock").replace("replicas: 1", "youngField: 1"));
    let objects: Vec<_> = broken.objects.iter().map(|object| Object::from_json(object.to_json())).collect();
    let facts = ClusterFacts::default();
    let report = check(&objects, Context { installed: true, ..Context::new(&facts) });
    assert_eq!(alarms(&report), ["error socket-mismatch"]);
    assert_eq!(report.findings[0].line, None);
}
