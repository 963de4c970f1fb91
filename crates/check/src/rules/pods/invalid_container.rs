use dunnage_catalog::ImageRef;
use dunnage_manifest::{Node, quantity, suggestion};

use crate::Rule;
use crate::model::{Container, Set, Workload, is_known};
use crate::sink::{Place, Sink, key};

pub const RULE: Rule = Rule {
    name: "invalid-container",
    about: "The API server or the kubelet refuses a container's image, a port, a probe, an environment \
            variable, its resources or its security context.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - name: driver
       image: example.com/driver:v1
       env:
         - name: NODE_NAME
-          valueFrom: {fieldRef: {fieldPath: spec.nodename}}
+          valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
",
    check,
};

const POD_FIELDS: [&str; 10] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.host",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

struct Judge<'a, 'b, 'c> {
    workload: &'a Workload<'a>,
    container: &'a Container<'a>,
    out: &'b mut Sink<'c>,
}

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for (workload, container) in set.containers() {
        let (mut judge, node) = (Judge { workload, container, out }, container.node);
        judge.image();
        judge.privileges(&node["securityContext"]);
        judge.resources(&node["resources"]);
        node["ports"].items().iter().for_each(|port| judge.port(port));
        node["env"].items().iter().for_each(|variable| judge.variable(variable));
        super::ports::probes(container).for_each(|(name, probe)| judge.probe(name, probe));
    }
}

impl Judge<'_, '_, '_> {
    fn refuse(&mut self, at: impl Place, fault: &str, help: &str) {
        self.out.error(self.workload.object, at, &format!("`{}` {fault}", self.container.name()), help);
    }

    fn image(&mut self) {
        let image = self.container.image();
        let ImageRef { repository, tag, .. } = ImageRef::parse(image.text());
        let path = repository.split_once('/').map_or(repository, |(_, path)| path);
        let is_tag =
            |tag: &str| !tag.is_empty() && tag.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it));
        let is_path = path.split('/').all(|part| is_tag(part) && !part.contains(char::is_uppercase));
        if image.is_null() || image.as_str() == Some("") {
            self.refuse(self.container.node, "has no image", "add `image`");
        } else if image.as_str().is_some_and(is_known) && !(is_path && tag.is_none_or(is_tag)) {
            self.refuse(image, "has a malformed image name", "write REGISTRY/PATH:TAG, with the path in lower case");
        }
    }

    fn privileges(&mut self, context: &Node) {
        let escalation = "allowPrivilegeEscalation";
        if self.container.is_privileged() && context[escalation].as_bool() == Some(false) {
            self.refuse(
                key(context, escalation),
                "is privileged, but forbids privilege escalation",
                "remove this line",
            );
        }
        let setting = |name: &str| context.get(name).unwrap_or(&self.workload.spec["securityContext"][name]);
        let (user, non_root) = (setting("runAsUser"), setting("runAsNonRoot"));
        if user.as_i64() == Some(0) && non_root.as_bool() == Some(true) {
            self.refuse(user, "must not run as root, but its user is 0", "set `runAsNonRoot: false` on the container");
        }
    }

    fn resources(&mut self, resources: &Node) {
        let amount = |node: &Node| node.as_i64().map(|it| it as f64).or_else(|| quantity::parse(&node.as_written()?));
        for request in resources["requests"].entries() {
            let limit = amount(&resources["limits"][request.key.as_str()]);
            // The margin covers two spellings of one amount, such as 0.3 and 300m.
            if amount(&request.value).zip(limit).is_some_and(|(request, limit)| request > limit * (1.0 + 1e-9)) {
                self.refuse(
                    &request.value,
                    &format!("requests more {} than its limit", request.key),
                    "raise the limit",
                );
            }
        }
    }

    fn port(&mut self, port: &Node) {
        let (inside, outside) = (port["containerPort"].as_i64(), port["hostPort"].as_i64().filter(|&it| it != 0));
        if [inside, outside].into_iter().flatten().any(|number| !(1..=65535).contains(&number)) {
            self.refuse(port, "has a port that is out of range", "use one from 1 to 65535");
        } else if self.workload.is_on_host_network()
            && !self.container.is_init
            && inside.zip(outside).is_some_and(|(one, other)| one != other)
        {
            let fault = "is on the host's network, so its `hostPort` must be its `containerPort`";
            self.refuse(&port["hostPort"], fault, "remove `hostPort`");
        }
    }

    fn variable(&mut self, variable: &Node) {
        let (name, source) = (variable["name"].text(), &variable["valueFrom"]);
        if source.is_map() && !variable["value"].text().is_empty() {
            self.refuse(
                key(variable, "valueFrom"),
                &format!("gives `{name}` both `value` and `valueFrom`"),
                "keep one",
            );
        }
        let field = &source["fieldRef"]["fieldPath"];
        let Some(path) = field.as_str().filter(|path| is_known(path)) else { return };
        let is_keyed = ["metadata.labels['", "metadata.annotations['"].iter().any(|start| path.starts_with(start));
        if !is_keyed && !POD_FIELDS.contains(&path) {
            self.refuse(field, &format!("cannot take `{name}` from `{path}`"), &suggestion(path, POD_FIELDS));
        }
    }

    fn probe(&mut self, name: &str, probe: &Node) {
        let handlers = ["exec", "httpGet", "tcpSocket", "grpc"].iter().filter(|it| probe.get(it).is_some()).count();
        if handlers != 1 {
            let help = "give it exactly one of `httpGet`, `tcpSocket`, `grpc` and `exec`";
            self.refuse(key(self.container.node, name), &format!("has a `{name}` with {handlers} handlers"), help);
        }
        if name != "readinessProbe" && probe["successThreshold"].as_i64().is_some_and(|it| it > 1) {
            self.refuse(&probe["successThreshold"], &format!("has a `{name}` that needs several successes"), "write 1");
        }
    }
}
