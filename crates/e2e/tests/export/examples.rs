use std::path::{Path, PathBuf};

use dunnage_e2e::{Cluster, Folder, Scope, dunnage, wait_until};
use itertools::Itertools;
use serde_json::Value;

use crate::{as_flux, build, export, fill, objects, render};

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name)
}

fn assert_clean(yaml: &str) {
    let report: Value = dunnage("check - --format json").stdin(yaml).ok().json();
    let findings = report["findings"].as_array().unwrap().iter();
    assert_eq!(findings.filter(|finding| finding["severity"] != "note").collect::<Vec<_>>(), [&Value::Null; 0]);
}

fn install(yaml: &str) {
    Cluster::first().kubectl("apply --server-side --validate=strict -f -").stdin(yaml).ok();
}

#[test]
fn ansible_storage_applies_file_by_file() {
    let out = export("kustomize", &example("ansible-storage"));
    assert_clean(&build(out.path()));
    let mut files: Vec<PathBuf> = out.path().read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    files.retain(|file| file.file_name().unwrap().as_encoded_bytes()[0].is_ascii_digit());
    files.sort();
    install(&files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect::<Vec<_>>().join("---\n"));
    let bindings = Cluster::first().json("clusterrolebindings -l app.kubernetes.io/name=nfs-server");
    assert_eq!(bindings["items"][0]["subjects"][0]["namespace"], "nfs-provisioner");
}

#[test]
fn azure_disk_openshift_merges_credentials_and_uses_the_proxy() {
    let (stack, values) = (example("azure-disk-openshift"), [("HTTPS_PROXY", "http://proxy.example.com:3128")]);
    let yaml = as_flux(&export("flux", &stack), &values);
    assert_clean(&yaml);
    let all = objects(&yaml);
    assert_eq!(all, render(&stack, &values));
    let node = &all.iter().find(|object| object["kind"] == "DaemonSet").unwrap()["spec"]["template"]["spec"];
    assert_eq!(node["initContainers"][0]["args"][1], "azure-credentials");
    assert!(node["containers"][0]["env"].to_string().contains(values[0].1));
    // The snapshot API is OpenShift's own, and this cluster has none.
    let built_in = all.iter().filter(|object| object["kind"] != "VolumeSnapshotClass");
    let mut ordered = built_in.sorted_by_key(|object| object["kind"] != "Namespace");
    install(&ordered.join(""));
}

#[test]
fn eks_ebs_has_a_role_of_its_own_and_a_workload_half() {
    let out = export("crossplane", &example("eks-ebs"));
    let resources = fill(&build(out.path()), &[("CLUSTER_NAME", "blue"), ("AWS_REGION", "eu-west-1")]);
    assert_clean(&resources);
    assert_clean(&fill(&build(&out.join("workload")), &[]));
    let known = export("crossplane --cluster-name blue --region eu-west-1", &example("eks-ebs"));
    assert_eq!(objects(&resources), objects(&build(known.path())));
    assert_eq!(objects(&resources).len(), 5);
}

#[test]
fn cluster_api_efs_delivers_what_render_gives() {
    let (stack, values) = (example("cluster-api-efs"), [("CLUSTER_NAME", "blue"), ("EFS_FILE_SYSTEM_ID", "fs-0123")]);
    let template = export("cluster-api", &stack).read("storage.yaml");
    assert_clean(&template);
    let set = objects(&fill(&template, &values));
    let sources = set.iter().filter_map(|object| object["data"]["objects.yaml"].as_str());
    let delivered = sources.collect::<Vec<_>>().join("---\n");
    assert_eq!(objects(&delivered), render(&stack, &values));
    install(&delivered);
}

#[test]
fn hosted_release_follows_the_platform_and_creates_once() {
    const OPERATOR: &str = "deployment cluster-storage-operator -n openshift-cluster-storage-operator";
    const OAUTH: &str = "configmap console-oauth -n openshift-config-managed";
    let (guest, stack) = (Cluster::nth(1), example("hosted-release"));
    let exists = |what: &str| !guest.kubectl("get --ignore-not-found").words(what).ok().stdout.is_empty();
    let control_plane = Cluster::first().new_namespace("guest");
    let admin = format!("--from-file=kubeconfig={}", guest.kubeconfig().display());
    control_plane.kubectl("create secret generic service-network-admin-kubeconfig").arg(admin).ok();
    let apply = |words: &str| {
        Cluster::first().dunnage(&format!("apply --var CONTROL_PLANE_NAMESPACE={} {words}", control_plane.name()))
    };

    let on_ibm = Folder::empty();
    let text = std::fs::read_to_string(stack.join("dunnage.yaml")).unwrap();
    on_ibm.write("dunnage.yaml", text.replace(" ./", &format!(" {}/", stack.display())) + "  platform: ibmcloud\n");
    guest.kubectl("create namespace openshift-network-operator").ok();
    guest.kubectl("create deployment network-operator -n openshift-network-operator --image busybox:1").ok();
    guest.stop_api_server();
    let first = apply("--var CLUSTER_ID=first").arg(on_ibm.path()).spawn();
    wait_until("apply to wait", || first.stderr().contains("Waiting for the API server"));
    guest.start_api_server();
    let output = first.wait();
    assert!(output.success(), "{}", output.stderr);
    assert!(exists(OPERATOR) && exists(OAUTH));
    assert!(!exists("deployment network-operator -n openshift-network-operator"));

    apply("--var CLUSTER_ID=second --var OAUTH=disabled").arg(&stack).ok();
    assert!(!exists(OPERATOR) && !exists(OAUTH));
    assert_eq!(guest.json("clusterversion version")["spec"]["clusterID"], "first");
}
