use std::collections::HashMap;

use dunnage_manifest::{Node, Object, suggestion};

use crate::Rule;
use crate::model::{SERVICE, Set, Workload, is_known, may_coincide};
use crate::sink::{Sink, key};

pub const RULE: Rule = Rule {
    name: "service-target",
    about: "A Service selects none of the pods of the workload that it is named after, or sends to a port \
            name that its pods do not have.",
    example: "
 apiVersion: v1
 kind: Service
 metadata: {name: nfs}
 spec:
-  selector: {app: nfs-server}
+  selector: {app: nfs}
   ports: [{port: 2049}]
 ---
 apiVersion: v1
 kind: Pod
 metadata: {name: nfs, labels: {app: nfs}}
 spec:
   containers: [{name: server, image: example.com/nfs:v1}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let mut by_label: HashMap<(&str, &str), Vec<&Workload<'_>>> = HashMap::new();
    let mut by_name = HashMap::new();
    for workload in &set.workloads {
        by_name.insert((workload.namespace, workload.object.name()), workload);
        for label in labels(workload).entries() {
            by_label.entry((&label.key, label.value.text())).or_default().push(workload);
        }
    }
    for service in set.of(SERVICE) {
        let (selector, namespace) = (service["spec"]["selector"].entries(), set.namespace(service));
        let holders = |key, value| by_label.get(&(key, value)).map_or(&[][..], Vec::as_slice);
        let Some(fewest) = selector.iter().map(|it| holders(&it.key, it.value.text())).min_by_key(|it| it.len()) else {
            continue;
        };
        let is_selected = |workload: &&Workload<'_>| {
            may_coincide(workload.namespace, namespace)
                && selector.iter().all(|it| labels(workload)[it.key.as_str()] == it.value)
        };
        let selected: Vec<_> = fewest.iter().copied().filter(is_selected).collect();
        // Controllers and leader elections put labels on pods while they run.
        let namesake = by_name.get(&(namespace, service.name())).filter(|workload| {
            selector
                .iter()
                .all(|it| is_known(it.value.text()) && labels(workload)[it.key.as_str()].as_str().is_some_and(is_known))
        });
        match namesake {
            Some(workload) if selected.is_empty() => {
                let message = format!("this Service does not select the pods of {}", workload.object.id());
                out.warning(
                    service,
                    key(&service["spec"], "selector"),
                    &message,
                    "copy the selector from the pods' labels",
                );
            }
            _ if !selected.is_empty() => port_names(out, service, &selected),
            _ => {}
        }
    }
}

fn labels<'a>(workload: &Workload<'a>) -> &'a Node {
    &workload.template["metadata"]["labels"]
}

fn port_names(out: &mut Sink<'_>, service: &Object, selected: &[&Workload<'_>]) {
    let ports = selected.iter().flat_map(|it| it.running()).flat_map(|it| it.node["ports"].items());
    let names: Vec<&str> = ports.filter_map(|port| port["name"].as_str()).collect();
    for target in service["spec"]["ports"].items().iter().map(|port| &port["targetPort"]) {
        if let Some(name) = target.as_str().filter(|name| is_known(name) && !names.contains(name)) {
            let message = format!("the selected pods have no port named `{name}`");
            out.warning(service, target, &message, &suggestion(name, names.iter().copied()));
        }
    }
}
