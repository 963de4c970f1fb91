use std::collections::HashMap;
use std::sync::Arc;

use dunnage_manifest::Object;
use dunnage_manifest::variables::uses;

use super::crossplane;
use crate::Rule;
use crate::model::{Set, as_written, is_templated};
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "fleet-collision",
    about: "A Cluster API or Crossplane template is rendered once for each cluster, and one of its objects has \
            a fixed name. A second cluster then overwrites the first one's, and deleting either takes it \
            from both.",
    example: "
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: Cluster
 metadata: {name: '${CLUSTER_NAME}'}
 ---
 apiVersion: v1
 kind: ConfigMap
-metadata: {name: storage}
+metadata: {name: '${CLUSTER_NAME}-storage'}
",
    check,
};

/// These are meant to be shared.
const SHARED_KINDS: [&str; 3] = ["Namespace", "CustomResourceDefinition", "ProviderConfig"];

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let file_of = |object: &Object| object.origin.as_ref().map(|origin| Arc::as_ptr(&origin.source));
    let per_cluster: HashMap<_, &str> =
        set.objects.iter().filter_map(|it| Some((file_of(it), cluster_variable(it)?))).collect();
    for object in set.objects.iter().filter(|object| !SHARED_KINDS.contains(&object.kind())) {
        let Some(variable) = per_cluster.get(&file_of(object)) else { continue };
        let (name, namespace) = (&object["metadata"]["name"], &object["metadata"]["namespace"]);
        if name.as_str().is_some() && !is_templated(object, name) && !is_templated(object, namespace) {
            let message = format!("every cluster that is rendered from this template makes the same {}", object.id());
            out.warning(
                object,
                name,
                &message,
                &format!("name it `${{{variable}}}-{}`, here and where it is used", name.text()),
            );
        }
    }
}

/// The variable that stands for the cluster in the name of a Cluster API or Crossplane object.
fn cluster_variable(object: &Object) -> Option<&str> {
    let is_fleets = object.group().ends_with("cluster.x-k8s.io") || crossplane::is_managed(object);
    let written = is_fleets.then(|| as_written(object, &object["metadata"]["name"]))?;
    uses(written).map(|found| found.name).find(|name| name.to_lowercase().contains("cluster"))
}
