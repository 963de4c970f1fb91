use super::ports::host_ports;
use crate::Rule;
use crate::model::Set;
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "host-port-replicas",
    about: "Replicas that take a port of their node need a node each, and one more to roll. That is a note. \
            It is a warning if the port is not declared and nothing keeps the replicas apart, since the \
            scheduler may then put two on one node.",
    example: "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: controller}
 spec:
   replicas: 2
   selector: {matchLabels: {app: controller}}
   template:
     metadata: {labels: {app: controller}}
     spec:
-      hostNetwork: true
       containers: [{name: driver, image: example.com/driver:v1, ports: [{containerPort: 9909}]}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for workload in &set.workloads {
        let Some(replicas) = workload.replicas().filter(|&replicas| replicas > 1) else { continue };
        let (object, ports) = (workload.object, host_ports(workload));
        let is_spread = workload.spec["affinity"].get("podAntiAffinity").is_some()
            || workload.spec.get("topologySpreadConstraints").is_some();
        if let Some(port) = ports.iter().find(|port| port.is_declared) {
            let message =
                format!("{replicas} replicas take port {} of their node, so they need {replicas} nodes", port.number);
            let help = "on a smaller cluster, run fewer replicas or leave the host's network";
            out.note(object, port.node, &message, help);
        } else if let Some(port) = ports.first().filter(|_| !is_spread) {
            let message = format!("two replicas on one node would both listen on port {}", port.number);
            out.warning(
                object,
                port.node,
                &message,
                "declare the port in `ports`, so that the scheduler keeps them apart",
            );
        }
    }
}
