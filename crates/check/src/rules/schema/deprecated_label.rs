use dunnage_manifest::{KubernetesVersion, Node, Object};

use crate::Rule;
use crate::model::{STORAGE_CLASS, Set};
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "deprecated-label",
    about: "Pods or volumes are placed by a node label that is deprecated. On nodes that no longer carry \
            it, they are never scheduled.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   nodeSelector:
-    beta.kubernetes.io/os: linux
+    kubernetes.io/os: linux
   containers: [{name: driver, image: example.com/driver:v1}]
",
    check,
};

/// A label, the version that deprecated it, and its successor.
const LABELS: [(&str, u16, &str); 6] = [
    ("beta.kubernetes.io/arch", 14, "kubernetes.io/arch"),
    ("beta.kubernetes.io/instance-type", 17, "node.kubernetes.io/instance-type"),
    ("beta.kubernetes.io/os", 14, "kubernetes.io/os"),
    ("failure-domain.beta.kubernetes.io/region", 17, "topology.kubernetes.io/region"),
    ("failure-domain.beta.kubernetes.io/zone", 17, "topology.kubernetes.io/zone"),
    ("node-role.kubernetes.io/master", 20, "node-role.kubernetes.io/control-plane"),
];

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for workload in &set.workloads {
        for field in ["nodeSelector", "affinity", "topologySpreadConstraints"] {
            labels_in(set, out, workload.object, &workload.spec[field]);
        }
    }
    set.of(STORAGE_CLASS).for_each(|class| labels_in(set, out, class, &class["allowedTopologies"]));
}

fn labels_in(set: &Set<'_>, out: &mut Sink<'_>, object: &Object, node: &Node) {
    let mut used = Vec::new();
    node.walk(&mut |node| {
        used.push((node.text(), node.span));
        used.extend(node.entries().iter().map(|entry| (entry.key.as_str(), entry.key_span)));
    });
    for (old, minor, new) in LABELS {
        let is_deprecated = set.kubernetes().is_none_or(|version| version >= KubernetesVersion::v1(minor));
        // Naming both is how one manifest serves old clusters and new.
        if is_deprecated && !used.iter().any(|(label, _)| *label == new) {
            for (_, span) in used.iter().filter(|(label, _)| *label == old) {
                out.warning(object, *span, &format!("the node label `{old}` is deprecated"), &format!("use `{new}`"));
            }
        }
    }
}
