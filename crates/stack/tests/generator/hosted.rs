use dunnage_catalog::Driver;
use dunnage_stack::Side;
use itertools::Itertools;

use super::*;

const HOSTED: &str = "hosted: {namespace: guest-a, owner: {apiVersion: v1, kind: ConfigMap, name: o, uid: u}}";

fn moved(rendered: &Rendered) -> Vec<&Object> {
    rendered.objects_on(Side::Management).filter(|object| object.pod_template().is_some()).collect()
}

fn every_driver() -> Rendered {
    let azure = "settings: {cloudConfigSecret: config, credentialsSecret: azure, credentials: workload-identity}";
    let addon = |name| format!("{{driver: {name}, {}}}", if name == "azure-disk" { azure } else { "" });
    render(&format!("{HOSTED}, addons: [{}]", Driver::names().map(addon).join(", ")))
}

#[test]
fn only_controllers_that_need_nothing_of_a_host_move() {
    let rendered = every_driver();
    let names: Vec<_> = moved(&rendered).iter().map(|workload| workload.name()).sorted().collect();
    assert_eq!(names, ["csi-azuredisk-controller", "ebs-csi-controller", "snapshot-controller"]);
    assert!(rendered.notes.iter().any(|note| note.starts_with("nfs: its controller stays in the guest")));
    for object in rendered.objects_on(Side::Management) {
        assert!(["Deployment", "ServiceAccount", "Service", "PodDisruptionBudget"].contains(&object.kind()));
        assert_eq!(object.namespace(), Some("guest-a"));
        assert_eq!(object["metadata"]["ownerReferences"][0]["uid"].text(), "u");
        for forbidden in ["hostPath", "hostNetwork", "privileged", "serviceAccountToken\":{"] {
            assert!(!json(object).contains(forbidden), "{} has {forbidden}", object.id());
        }
    }
    assert!(rendered.objects_on(Side::Guest).all(|object| !json(object).contains("guest-a")));
}

#[test]
fn only_our_agents_see_the_admins_kubeconfig() {
    let rendered = every_driver();
    for workload in moved(&rendered) {
        assert_eq!(pod(workload)["automountServiceAccountToken"].as_bool(), Some(false));
        let is_admin = |volume: &&Node| volume["secret"]["secretName"].text() == "service-network-admin-kubeconfig";
        let admin = pod(workload)["volumes"].items().iter().find(is_admin).unwrap()["name"].text();
        for container in workload.containers() {
            let is_agent = ["wait-for-api", "mint-token"].contains(&container["args"][1].text());
            assert_eq!(container["volumeMounts"].named(admin).is_some(), is_agent);
        }
    }
}

#[test]
fn leases_and_their_permissions_are_in_the_guest() {
    let rendered = render(&format!("{HOSTED}, addons: [{{driver: aws-ebs, namespace: ebs}}]"));
    let attacher = args(find(&rendered, "Deployment", "ebs-csi-controller"), "csi-attacher");
    assert!(attacher.ends_with(&["--kubeconfig=/var/run/secrets/guest/kubeconfig", "--leader-election-namespace=ebs"]));
    assert_eq!(find(&rendered, "Role", "dunnage-aws-ebs-controller").namespace(), Some("ebs"));
}

#[test]
fn node_pods_get_no_cloud_credentials() {
    let rendered = every_driver();
    assert!(!json(find(&rendered, "DaemonSet", "csi-azuredisk-node")).contains("secretName"));
}
