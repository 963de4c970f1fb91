//! A working driver, changed in one way. Most changes here are harmless, and must raise no alarm.

use crate::{DRIVER, alarms, offline};

const PROVISIONER_ARGS: &str = "args: [--csi-address=/sockets/csi.sock]";
const SUBJECT: &str = "{kind: ServiceAccount, name: controller, namespace: storage}";

#[track_caller]
fn assert_draws(changes: &[(&str, &str)], expected: &[&str]) {
    let change = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    };
    let report = offline(&changes.iter().fold(DRIVER.to_owned(), change));
    assert_eq!(alarms(&report), expected, "{changes:?}: {:#?}", report.findings);
}

#[test]
fn the_driver_is_clean() {
    assert_eq!(offline(DRIVER).findings, []);
}

#[test]
fn a_variable_is_unknown_and_the_rest_is_judged() {
    for (old, new) in [
        ("namespace: storage", "namespace: ${NAMESPACE}"),
        ("/var/lib/kubelet", "${KUBELET}"),
        ("9808", "${PORT}"),
        ("replicas: 1", "replicas: ${REPLICAS}"),
        ("privileged: true", "privileged: ${PRIVILEGED}"),
        ("hostNetwork: true", "hostNetwork: ${HOST}"),
        ("v6.3.0", "${VERSION}"),
        ("controller", "${NAME}"),
        ("nfs.csi.k8s.io", "${DRIVER}"),
    ] {
        assert_draws(&[(old, new)], &[]);
        assert_draws(&[(old, new), ("emptyDir", "emptydir")], &["error unknown-field"]);
    }
}

#[test]
fn objects_without_a_namespace_go_wherever_their_bindings_say() {
    assert_draws(&[("controller, namespace: storage}\n", "controller}\n")], &[]);
}

#[test]
fn permissions_come_from_groups_users_and_wildcards_too() {
    assert_draws(&[(SUBJECT, "{kind: Group, name: 'system:serviceaccounts:storage'}")], &[]);
    assert_draws(&[(SUBJECT, "{kind: User, name: 'system:serviceaccount:storage:controller'}")], &[]);
    assert_draws(&[("[get, list, watch, create, patch, delete]", "['*']")], &[]);
    assert_draws(&[("ClusterRole, name: provisioner", "ClusterRole, name: cluster-admin")], &[]);
}

#[test]
fn a_permission_is_needed_by_version_and_by_argument() {
    let without_patch = ("create, patch, delete", "create, delete");
    assert_draws(&[without_patch], &["error missing-permission"]);
    assert_draws(&[without_patch, ("v6.3.0", "v4.0.0")], &[]);
    assert_draws(&[without_patch, ("v6.3.0", "v99.0.0")], &[]);
    assert_draws(
        &[(PROVISIONER_ARGS, "args: [--csi-address=/sockets/csi.sock, --leader-election]")],
        &["error missing-permission"],
    );
    assert_draws(&[("[events], verbs: [create, patch]", "[events], verbs: [get]")], &["warning missing-permission"]);
}

#[test]
fn a_sidecar_of_another_cluster_needs_no_permission_here() {
    let hosted = (PROVISIONER_ARGS, "args: [--csi-address=/sockets/csi.sock, --leader-election, --kubeconfig=/guest]");
    assert_draws(&[hosted], &[]);
}

#[test]
fn a_role_that_the_cluster_may_hold_is_no_error() {
    assert_draws(
        &[("ClusterRole, name: provisioner", "ClusterRole, name: platform-storage")],
        &["warning missing-permission"; 2],
    );
}

#[test]
fn the_words_of_a_script_are_not_flags() {
    let script = "command: [sh, -c, 'csi-provisioner --anything $(hostname) --x=\"\"']";
    assert_draws(&[(PROVISIONER_ARGS, script)], &[]);
}

#[test]
fn a_vendors_build_may_have_flags_of_its_own() {
    let foreign = (PROVISIONER_ARGS, "args: [--csi-address=/sockets/csi.sock, --placement-engine]");
    assert_draws(&[foreign], &["error bad-flag"]);
    assert_draws(&[foreign, ("v6.3.0", "v6.3.0_vendor.1")], &[]);
}

#[test]
fn node_plugins_on_different_nodes_may_share_a_port() {
    let node = &DRIVER[DRIVER.rfind("---").unwrap()..];
    let placed = |text: &str, pool: &str| {
        text.replace("hostNetwork: true", &format!("hostNetwork: true\n      nodeSelector: {{pool: {pool}}}"))
    };
    let second = node.replace("name: node,", "name: other,").replace("plugins/nfs", "plugins/other");
    assert_eq!(alarms(&offline(&(DRIVER.to_owned() + &second))), ["error host-port-clash"]);
    assert_eq!(alarms(&offline(&(placed(DRIVER, "a") + &placed(&second, "a")))), ["warning host-port-clash"]);
    assert_eq!(alarms(&offline(&(placed(DRIVER, "a") + &placed(&second, "b")))), [""; 0]);
}

#[test]
fn a_proxy_for_another_plugin_mounts_nothing_itself() {
    let unknown = ("registry.k8s.io/sig-storage/nfsplugin", "example.com/proxy");
    let no_propagation = ("/var/lib/kubelet/pods, mountPropagation: Bidirectional", "/var/lib/kubelet/pods");
    assert_draws(&[no_propagation], &["error mount-propagation"]);
    assert_draws(&[no_propagation, unknown], &["warning mount-propagation"]);
    assert_draws(&[no_propagation, unknown, ("kubelet/pods", "kubelet/plugins/real")], &[]);
}

#[test]
fn an_annotation_allows_a_rule_for_its_object_alone() {
    let allowed = ("name: node,", "annotations: {dunnage.dev/allow: 'probe-port, unknown-field'}, name: node,");
    assert_draws(&[allowed, ("  selector:", "  paws: 4\n  selector:")], &["error unknown-field"]);
}

#[test]
fn manifests_in_a_config_map_are_judged_at_their_lines() {
    let carrier = format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: storage}}\ndata:\n  all.yaml: |\n    {}",
        DRIVER.replace("emptyDir", "emptydir").replace('\n', "\n    ")
    );
    let line = carrier.lines().position(|line| line.contains("emptydir")).unwrap() + 1;
    let resource_set = "\n---\n{apiVersion: addons.cluster.x-k8s.io/v1beta2, kind: ClusterResourceSet, metadata: {name: s}, \
        spec: {strategy: Reconcile, clusterSelector: {matchLabels: {a: b}}, resources: [{kind: ConfigMap, name: storage}]}}";
    let delivered = offline(&(carrier.clone() + resource_set));
    assert_eq!(alarms(&delivered), ["error unknown-field"]);
    assert_eq!(delivered.findings[0].line, Some(line));
    assert!(delivered.findings[0].excerpt.as_ref().unwrap().text.contains("emptydir"));
    assert_eq!(alarms(&offline(&carrier)), ["warning unknown-field"]);
}

#[test]
fn fields_follow_the_kubernetes_version() {
    use dunnage_check::{Context, check_loaded};
    let loaded = crate::load(
        &DRIVER.replace("attachRequired: false", "attachRequired: false, nodeAllocatableUpdatePeriodSeconds: 10"),
    );
    let facts = Default::default();
    let at = |version: &str| {
        alarms(&check_loaded(&loaded, Context { kubernetes: version.parse().ok(), ..Context::new(&facts) }))
    };
    assert_eq!(at("1.31"), ["error unknown-field"]);
    assert_eq!(at("1.34"), [""; 0]);
}
