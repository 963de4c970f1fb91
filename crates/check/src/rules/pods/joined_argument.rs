use crate::model::Set;
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "joined-argument",
    about: "One argument holds a flag and, after a space, its value or another flag. The program receives \
            them as one word. A lost `-` at the start of a line does this.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - name: driver
       image: example.com/driver:v1
       args:
-        - --endpoint unix:///csi/csi.sock
+        - --endpoint=unix:///csi/csi.sock
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for (workload, container) in set.containers().filter(|(_, it)| !it.is_wrapped) {
        for word in container.words.iter().filter(|word| word.text.starts_with('-')) {
            let Some((first, rest)) = word.node.text().split_once(' ') else { continue };
            let (flag, _) = first.split_once('=').unwrap_or((first, ""));
            let help = match rest.trim_start().starts_with("--") {
                true => "give each flag an item of its own".to_owned(),
                false if flag == first && flag.starts_with("--") => {
                    format!("join the two with `=`, as `{flag}=…`")
                }
                false => continue,
            };
            let message = format!("`{flag}` and what follows it are one argument");
            out.add(Severity::error_if(container.is_sidecar()), workload.object, word.node, &message, &help);
        }
    }
}
