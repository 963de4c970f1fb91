use dunnage_manifest::{Node, Object, Selector};

use crate::model::{CONFIG_MAP, Kind, RESOURCE_SET, SECRET, Set, is_known};
use crate::rules::references::Reference;
use crate::sink::{Sink, key};
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "resource-set",
    about: "A ClusterResourceSet selects no cluster, lists more than 100 resources, or names one that is not \
            there or is a Secret of the wrong type; Cluster API skips those and still reports success. Or a \
            ConfigMap or Secret is over the limit of 1 MiB.",
    example: "
 apiVersion: addons.cluster.x-k8s.io/v1beta2
 kind: ClusterResourceSet
 metadata: {name: storage}
 spec:
   strategy: Reconcile
   clusterSelector: {matchLabels: {storage: disks}}
   resources: [{kind: Secret, name: storage}]
 ---
 apiVersion: v1
 kind: Secret
 metadata: {name: storage}
+type: addons.cluster.x-k8s.io/resource-set
",
    check,
};

const CLUSTER: Kind = Kind::new("cluster.x-k8s.io", "Cluster");
const SECRET_TYPE: &str = "addons.cluster.x-k8s.io/resource-set";
const MOST_RESOURCES: usize = 100;
const MOST_BYTES: usize = 1 << 20;

fn check<'a>(set: &Set<'a>, out: &mut Sink<'_>) {
    for object in set.of(RESOURCE_SET) {
        let resources = object["spec"]["resources"].items();
        if resources.len() > MOST_RESOURCES {
            let message = format!("a ClusterResourceSet takes at most {MOST_RESOURCES} resources");
            out.error(object, key(&object["spec"], "resources"), &message, "put several manifests into each");
        }
        resources.iter().for_each(|it| resource(set, out, object, it));
        selector(set, out, object);
    }
    for carrier in set.of(CONFIG_MAP).chain(set.of(SECRET)).filter(|carrier| size(carrier) > MOST_BYTES) {
        let message = format!("this {} holds {} KiB, and the limit is 1024", carrier.kind(), size(carrier) >> 10);
        out.error(carrier, dunnage_manifest::Span::NONE, &message, "split it into several");
    }
}

fn resource<'a>(set: &Set<'a>, out: &mut Sink<'_>, from: &'a Object, resource: &Node) {
    let Some(kind) = [CONFIG_MAP, SECRET].into_iter().find(|kind| kind.name == resource["kind"].text()) else {
        return;
    };
    let (at, name, namespace) = (&resource["name"], resource["name"].text(), set.namespace(from));
    let found =
        Reference { from, at, kind, namespace, name }.follow(set, out, Some(Severity::Warning), Severity::Error);
    // In a template, names match as they are written.
    if found.is_none()
        && set.may_hide(kind, name)
        && !name.is_empty()
        && (is_known(name) || set.of(kind).next().is_some())
    {
        out.warning(
            from,
            at,
            &format!("{} {name} is not in this set", kind.name),
            "add it, or create it in the cluster first",
        );
    }
    if let Some(secret) =
        found.filter(|it| kind == SECRET && it["type"].text() != SECRET_TYPE && !it["type"].is_unfilled())
    {
        let message = "a ClusterResourceSet does not deliver a Secret of this type";
        out.error(secret, &secret["type"], message, &format!("write `type: {SECRET_TYPE}`"));
    }
}

fn selector<'a>(set: &Set<'a>, out: &mut Sink<'_>, object: &'a Object) {
    let (written, at) = (&object["spec"]["clusterSelector"], key(&object["spec"], "clusterSelector"));
    let Some(selector) = written.decode::<Option<Selector>>().ok().map(Option::unwrap_or_default) else {
        return;
    };
    let mut clusters = set.of(CLUSTER).peekable();
    if selector.is_empty() {
        out.error(object, at, "an empty `clusterSelector` is refused", "select a label that the clusters have");
    } else if clusters.peek().is_some() && !clusters.any(|cluster| selector.matches(|key| cluster.label(key))) {
        out.warning(object, at, &format!("no Cluster in this set has `{selector}`"), "put these labels on the Cluster");
    }
}

/// As the API server counts it: the values, decoded.
fn size(carrier: &Object) -> usize {
    let bytes = |field: &str| carrier[field].entries().iter().map(|entry| entry.value.text().len()).sum::<usize>();
    let (plain, encoded) = if SECRET.describes(carrier) { ("stringData", "data") } else { ("data", "binaryData") };
    bytes(plain) + bytes(encoded) / 4 * 3
}
