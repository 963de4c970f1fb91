use crate::Rule;
use crate::model::Set;
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "kubernetes-too-old",
    about: "A program's version, or a feature gate that its arguments turn on, needs a newer Kubernetes \
            than the cluster's or than `--kubernetes-version`.",
    example: "# with --kubernetes-version 1.31
 apiVersion: v1
 kind: Pod
 metadata: {name: resizer}
 spec:
   containers:
     - name: resizer
       image: registry.k8s.io/sig-storage/csi-resizer:v2.2.0
-      args: [--feature-gates=VolumeAttributesClass=true]
       volumeMounts: [{name: socket, mountPath: /run/csi}]
   volumes: [{name: socket, hostPath: {path: /run/driver}}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let Some(version) = set.kubernetes() else { return };
    for (workload, container) in set.containers().filter(|(_, it)| !it.has_own_kubeconfig()) {
        let Some(needed) = container.invocation().and_then(|invocation| invocation.minimum_kubernetes()) else {
            continue;
        };
        if (u32::from(version.major), u32::from(version.minor)) < (needed.major, needed.minor) {
            let message =
                format!("as it is run here, `{}` needs Kubernetes {}, not {version}", container.name(), needed.short());
            let help = "run an older image, or leave its feature gates at their defaults";
            out.warning(workload.object, container.image(), &message, help);
        }
    }
}
