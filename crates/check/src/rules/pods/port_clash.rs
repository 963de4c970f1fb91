use std::collections::HashMap;

use super::ports::addresses_overlap;
use crate::Rule;
use crate::model::Set;
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "port-clash",
    about: "Two containers of one pod listen on one port, by their arguments or by default. The second to \
            start exits.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - name: liveness
       image: registry.k8s.io/sig-storage/livenessprobe:v2.19.0
       volumeMounts: [{name: socket, mountPath: /run/csi}]
     - name: resizer
       image: registry.k8s.io/sig-storage/csi-resizer:v2.2.0
-      args: [--http-endpoint=:9808]
+      args: [--http-endpoint=:8080]
       volumeMounts: [{name: socket, mountPath: /run/csi}]
   volumes: [{name: socket, emptyDir: {}}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for workload in &set.workloads {
        let mut taken = HashMap::new();
        for container in workload.running() {
            for listener in container.listeners() {
                let earlier = taken.insert(listener.port, (container.name(), listener.host));
                let clash =
                    earlier.filter(|&(name, host)| name != container.name() && addresses_overlap(host, listener.host));
                if let Some((other, _)) = clash {
                    let message = format!("`{other}` and `{}` both listen on port {}", container.name(), listener.port);
                    let help = format!("give `--{}` another port", listener.flag);
                    out.error(workload.object, container.word_or_name(listener.index), &message, &help);
                }
            }
        }
    }
}
