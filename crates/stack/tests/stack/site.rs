//! The settings that describe a site: mirror, proxy, trust and the kubelet's folder.

use dunnage_stack::spec::StackSpec;
use serde_json::json;

use crate::{app, render, workload};

#[test]
fn a_mirror_replaces_only_the_registry() {
    let spec = StackSpec { registry_mirror: Some("mirror.test:5000/k8s/".into()), ..StackSpec::default() };
    let cases = [
        ("registry.k8s.io/sig-storage/probe:v2", "mirror.test:5000/k8s/sig-storage/probe:v2"),
        ("busybox:1", "mirror.test:5000/k8s/library/busybox:1"),
        ("rancher/helper@sha256:00", "mirror.test:5000/k8s/rancher/helper@sha256:00"),
        ("localhost/dunnage:1", "mirror.test:5000/k8s/dunnage:1"),
        ("mirror.test:5000/k8s/own:1", "mirror.test:5000/k8s/own:1"),
    ];
    for (image, pulled) in cases {
        assert_eq!(spec.mirrored(image), pulled);
    }
}

#[test]
fn every_image_is_listed_and_pulled_with_the_secrets() {
    let rendered = render(&app("", "registryMirror: m.test, imagePullSecrets: [pull]"));
    assert_eq!(rendered.images.keys().collect::<Vec<_>>(), ["busybox", "busybox:1", "example.com/driver:v1"]);
    let pod = &workload(&rendered)["spec"]["template"]["spec"];
    assert_eq!(pod["containers"][0]["image"].text(), "m.test/driver:v1");
    assert_eq!(pod["imagePullSecrets"].to_json(), json!([{"name": "pull"}]));
}

#[test]
fn proxy_and_trust_reach_only_the_listed_containers() {
    let site = "proxy: {httpsProxy: 'http://proxy:3128', noProxy: 'corp, localhost'}, trustedCA: {pem: CERT}";
    let rendered = render(&app("namespace: ns", site));
    let containers = &workload(&rendered)["spec"]["template"]["spec"]["containers"];
    let variable = |name| containers[0]["env"].named(name).map(|variable| variable["value"].text());
    assert_eq!((variable("HTTPS_PROXY"), variable("HTTP_PROXY")), (Some("http://proxy:3128"), None));
    assert!(variable("NO_PROXY").unwrap().starts_with("corp,localhost,$(KUBERNETES_SERVICE_HOST),"));
    assert_eq!(variable("SSL_CERT_FILE"), Some("/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"));
    assert_eq!(containers[1].to_json(), json!({"name": "helper", "image": "busybox"}));
    let bundle = rendered.objects().find(|object| object.name() == "app-trusted-ca").unwrap();
    assert_eq!((bundle.namespace(), bundle["data"]["ca-bundle.crt"].text()), (Some("ns"), "CERT"));
}

#[test]
fn the_kubelets_folder_moves_everywhere_at_once() {
    let rendered = render(&app("", "kubeletDir: /data/kubelet/"));
    let pod = &workload(&rendered)["spec"]["template"]["spec"];
    assert_eq!(
        pod["containers"][0]["args"].to_json(),
        json!(["--root=/data/kubelet/plugins", "--other=/var/lib/kubelet-old"])
    );
    assert_eq!(pod["containers"][0]["volumeMounts"][0]["mountPath"].text(), "/data/kubelet");
    assert_eq!(pod["volumes"][0]["hostPath"]["path"].text(), "/data/kubelet/");
}

#[test]
fn a_changed_config_map_changes_the_pods_that_read_it() {
    let template = |level| workload(&render(&app("", &format!("variables: {{LEVEL: {level}}}"))))["spec"].clone();
    assert_eq!(template(1), template(1));
    assert_ne!(template(1), template(2));
}
