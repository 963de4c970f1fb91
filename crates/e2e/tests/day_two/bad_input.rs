//! What cannot work is told clearly, and nothing is written.

use crate::fixture::Stack;
use crate::manifests::*;

#[test]
fn an_unknown_key_driver_or_file_is_named() {
    let stack = Stack::new("unknown");
    for (spec, complaint) in [
        ("adons: []", "adons"),
        ("addons: [{driver: locl}]", "locl"),
        ("addons: [{name: mine, manifests: ./absent.yaml}]", "absent.yaml"),
    ] {
        stack.write_spec(spec);
        stack.run("apply").exits(2).says(complaint);
    }
    assert!(!stack.has("record/dunnage.NAME"));
}

#[test]
fn a_cluster_that_is_away_or_unwilling_is_named() {
    let stack = Stack::new("away");
    let apply = |kubeconfig| stack.apply(&driver()).arg("--kubeconfig").arg(kubeconfig).exits(2);
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let nowhere = format!(
        "{{current-context: away, contexts: [{{name: away, context: {{cluster: away}}}}], \
         clusters: [{{name: away, cluster: {{server: 'https://{closed}', insecure-skip-tls-verify: true}}}}]}}"
    );
    apply(stack.folder.write("nowhere", nowhere)).says("cannot reach cluster away");
    apply(stack.folder.write("broken", "users: {token: hunter2")).says("not a valid").never_says("hunter2");
    apply(stack.namespace.kubeconfig_of("default")).says("forbids");
    stack.apply(&driver()).words("--context clustr-1").exits(2).says("cluster-1");
}

#[test]
fn rights_to_only_some_of_the_objects_write_none() {
    let stack = Stack::new("partial");
    stack.kubectl("create clusterrole NAME-some --verb=* --resource=configmaps,secrets,leases,serviceaccounts");
    stack.kubectl("create clusterrole NAME-read --verb=get,list --resource=clusterroles,clusterrolebindings");
    for role in ["NAME-some", "NAME-read"] {
        stack.kubectl(&format!("create clusterrolebinding {role} --clusterrole={role} --serviceaccount=NAME:default"));
    }
    let kubeconfig = stack.namespace.kubeconfig_of("default");
    stack.apply(&join(&[EQUIPMENT, RBAC])).arg("--kubeconfig").arg(kubeconfig).exits(2).says("is forbidden");
    assert!(!stack.has("configmap/config") && !stack.has("record/dunnage.NAME"));
}

#[test]
fn an_object_that_the_server_rejects_stops_all_the_others() {
    let stack = Stack::new("rejected");
    let service = "{apiVersion: v1, kind: Service, metadata: {name: bad, namespace: NAME-new}, \
                   spec: {ports: [{port: 80}], externalIPs: [nonsense]}}";
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: NAME-new}}";
    stack.apply(&join(&[EQUIPMENT, namespace, service])).exits(1).says("externalIPs");
    stack
        .apply(&join(&[EQUIPMENT, "{apiVersion: example.com/v1, kind: Pool, metadata: {name: a}}"]))
        .exits(1)
        .says("Pool");
    assert!(!stack.has("configmap/config") && !stack.has("namespace/NAME-new"));
}

#[test]
fn empty_or_unrelated_input_prunes_nothing() {
    let stack = Stack::new("empty");
    let file = format!("{}.yaml", stack.name());
    stack.write(&file, EQUIPMENT);
    stack.run("apply NAME.yaml").ok();

    stack.apply("# nothing\n").exits(2);
    stack.write_spec("addons: [{name: mine, manifests: ./NAME.yaml, when: {platform: eks}}]");
    stack.run("apply").exits(1).says("empty-stack");
    stack.write(&file, &config_map("other"));
    stack.run("apply NAME.yaml").exits(1).says("--name");
    assert!(stack.has("configmap/config") && !stack.has("configmap/other"));
}
