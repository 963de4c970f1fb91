use dunnage_manifest::{Object, embedded_objects};
use serde_json::json;

use crate::{config_map, dunnage, names, only, own_manifests, read};

fn delivered(objects: &[Object]) -> Vec<Object> {
    let listed = only(objects, "ClusterResourceSet")["spec"]["resources"].items().iter();
    let sources = listed.map(|listed| {
        objects.iter().find(|object| object.name() == listed["name"].text() && object.kind() == listed["kind"].text())
    });
    sources.flat_map(|source| embedded_objects(source.unwrap()).into_objects().unwrap()).collect()
}

#[test]
fn the_set_belongs_to_one_cluster_and_secrets_travel_as_secrets() {
    let secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {pin: '${PIN}'}}";
    let folder = own_manifests(&(config_map("c", "{script: 'echo $${HOME}'}") + secret));
    dunnage(&folder, "export cluster-api --out out")
        .ok()
        .says("label clusters.cluster.x-k8s.io ${CLUSTER_NAME} dunnage.dev/cluster=${CLUSTER_NAME}")
        .says("ApplyOnce");
    let objects = read(&folder, "out/storage.yaml", &[("CLUSTER_NAME", "42"), ("PIN", "0123")]);
    assert_eq!(names(&objects), ["42-storage-own.1", "42-storage-own.2", "42-storage"]);
    let spec = only(&objects, "ClusterResourceSet")["spec"].to_json();
    assert_eq!(
        (&spec["strategy"], &spec["clusterSelector"]),
        (&json!("Reconcile"), &json!({"matchLabels": {"dunnage.dev/cluster": "42"}}))
    );
    assert_eq!(only(&objects, "Secret")["type"].text(), "addons.cluster.x-k8s.io/resource-set");
    let delivered = delivered(&objects);
    assert_eq!(delivered[0]["data"]["script"].text(), "echo ${HOME}");
    assert_eq!((delivered[1].namespace(), delivered[1]["stringData"]["pin"].text()), (Some("default"), "0123"));
}

#[test]
fn sources_are_split_below_the_size_limit() {
    let large = |name: &str, kib: usize| config_map(name, &format!("{{text: '${{{}}}'}}", "x".repeat(kib << 10)));
    let folder = own_manifests(&[large("a", 100), large("b", 100), large("c", 100), large("d", 900)].concat());
    let export = || dunnage(&folder, "export cluster-api --out out --cluster-name blue --literal");
    export().ok().says("kubectl apply --server-side -f blue-storage.yaml");
    let objects = read(&folder, "out/blue-storage.yaml", &[]);
    assert_eq!(objects.len(), 4);
    assert_eq!(delivered(&objects), crate::render(&folder, ""));

    folder.write("own.yaml", large("huge", 1020));
    export().exits(1).says("ConfigMap default/huge is too large");
}

#[test]
fn the_clusters_name_fills_templates_and_leaves_plain_scripts_alone() {
    for (text, expected) in [("${CLUSTER_NAME} $$", "blue $"), ("echo $$", "echo $$")] {
        let folder = own_manifests(&config_map("c", &format!("{{text: '{text}'}}")));
        for path in ["dunnage.yaml", "own.yaml --name storage"] {
            dunnage(&folder, "export cluster-api --out out --cluster-name blue").words(path).ok();
            let objects = read(&folder, "out/blue-storage.yaml", &[]);
            assert_eq!(delivered(&objects)[0]["data"]["text"].text(), expected);
        }
    }
}
