use crate::Rule;
use crate::model::Set;
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "unprivileged-propagation",
    about: "Only a privileged container may have a `Bidirectional` mount.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - name: driver
       image: example.com/driver:v1
+      securityContext: {privileged: true}
       volumeMounts: [{name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}]
   volumes: [{name: kubelet, hostPath: {path: /var/lib/kubelet}}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for (workload, container) in set.containers() {
        let context = &container.node["securityContext"];
        if container.is_privileged() || context.is_unfilled() || context["privileged"].is_unfilled() {
            continue;
        }
        let modes = container.mounts().iter().map(|mount| &mount["mountPropagation"]);
        for mode in modes.filter(|mode| mode.text() == "Bidirectional") {
            let message = format!("`{}` has a Bidirectional mount, but is not privileged", container.name());
            out.error(workload.object, mode, &message, "give the container `securityContext: {privileged: true}`");
        }
    }
}
