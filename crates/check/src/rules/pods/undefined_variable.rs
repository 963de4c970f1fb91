use std::collections::HashSet;

use dunnage_manifest::Node;

use crate::model::{Container, Set, Workload, references};
use crate::rules::did_you_mean;
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "undefined-variable",
    about: "An argument or a variable uses `$(NAME)`, and the container has no such variable before it. \
            The kubelet then passes the text on as it stands. It also never replaces `$NAME`.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - name: driver
       image: example.com/driver:v1
-      args: [--endpoint=$(ENDPOINT)]
+      args: [--endpoint=$(CSI_ENDPOINT)]
       env: [{name: CSI_ENDPOINT, value: unix:///csi/csi.sock}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for (workload, container) in set.containers().filter(|(_, it)| !it.has_hidden_variables()) {
        let mut defined = HashSet::new();
        for variable in container.node["env"].items() {
            judge(out, workload, container, &variable["value"], &defined);
            defined.insert(variable["name"].text());
        }
        for word in container.words.iter().filter(|_| !container.is_wrapped) {
            judge(out, workload, container, word.node, &defined);
            let bare = word.node.text().split_once("=$").map(|(_, name)| name);
            if let Some(name) = bare.filter(|name| defined.contains(name) && word.text.starts_with('-')) {
                let message = format!("the kubelet does not replace `${name}`");
                let severity = Severity::error_if(container.is_sidecar());
                out.add(severity, workload.object, word.node, &message, &format!("write `$({name})`"));
            }
        }
    }
}

fn judge(out: &mut Sink<'_>, workload: &Workload<'_>, container: &Container<'_>, node: &Node, defined: &HashSet<&str>) {
    for (_, name) in references(node.text()).filter(|(_, name)| !defined.contains(name) && is_ours(name)) {
        // In a script, or to a program that we do not know, the text may be meant as it stands.
        let is_certain = container.program.is_some() && node.text().starts_with('-');
        let help = match container.node["env"].named(name) {
            Some(_) => format!("move `{name}` up: a variable sees only those before it"),
            None => did_you_mean(name, defined.iter().copied())
                .unwrap_or_else(|| format!("add `{name}` to the container's `env`")),
        };
        let message = format!("`{}` uses `$({name})`, which is not defined", container.name());
        out.add(Severity::error_if(is_certain), workload.object, node, &message, &help);
    }
}

/// Not a shell's `$(command)`, nor one of the variables that the kubelet sets for Services.
fn is_ours(name: &str) -> bool {
    let is_constant = name.chars().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == '_');
    let is_of_service =
        ["_SERVICE_HOST", "_SERVICE_PORT", "KUBERNETES_PORT", "_TCP"].iter().any(|part| name.contains(part));
    !name.is_empty() && is_constant && !is_of_service
}
