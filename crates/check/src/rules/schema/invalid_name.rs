use dunnage_manifest::{Node, Object};

use crate::Rule;
use crate::model::{Kind, Set, is_known};
use crate::schema::is_encrypted;
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "invalid-name",
    about: "The name of an object, a namespace, a container, a volume or a port, or a label, has a form \
            that the API server refuses.",
    example: "
 apiVersion: v1
 kind: ServiceAccount
 metadata:
-  name: CSI_controller
+  name: csi-controller
",
    check,
};

struct Form {
    longest: usize,
    punctuation: &'static str,
    has_capitals: bool,
}

const LABEL: Form = Form { longest: 63, punctuation: "-", has_capitals: false };
const SUBDOMAIN: Form = Form { longest: 253, punctuation: "-.", has_capitals: false };
const PORT: Form = Form { longest: 15, ..LABEL };
const DRIVER: Form = Form { longest: 63, ..SUBDOMAIN };
const LABEL_TEXT: Form = Form { longest: 63, punctuation: "-._", has_capitals: true };

impl Form {
    fn fits(&self, text: &str) -> bool {
        let is_letter =
            |letter: char| letter.is_ascii_alphanumeric() && (self.has_capitals || !letter.is_ascii_uppercase());
        let is_allowed = |letter: char| is_letter(letter) || self.punctuation.contains(letter);
        let is_well_formed = text.starts_with(is_letter) && text.ends_with(is_letter) && text.chars().all(is_allowed);
        text.is_empty() || !is_known(text) || text.len() <= self.longest && is_well_formed
    }

    fn help(&self) -> String {
        let case = if self.has_capitals { "" } else { "lower-case " };
        let Self { longest, punctuation, .. } = self;
        format!("use at most {longest} {case}letters, digits and `{punctuation}`, with a letter or digit at each end")
    }
}

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for object in set.objects.iter().filter(|it| set.scope(Kind::of(it)).is_some() && !is_encrypted(it)) {
        let metadata = &object["metadata"];
        name_form(object).inspect(|form| name(out, object, &metadata["name"], form));
        name(out, object, &metadata["namespace"], &LABEL);
        labels(out, object, &metadata["labels"]);
    }
    for workload in &set.workloads {
        let object = workload.object;
        if object.kind() != "Pod" {
            labels(out, object, &workload.template["metadata"]["labels"]);
        }
        for named in object.containers().chain(workload.spec["volumes"].items()) {
            name(out, object, &named["name"], &LABEL);
            named["ports"].items().iter().for_each(|port| name(out, object, &port["name"], &PORT));
        }
    }
}

/// None for the kinds that take nearly any name, as roles do.
fn name_form(object: &Object) -> Option<&'static Form> {
    match (object.group(), object.kind()) {
        ("", "Namespace" | "Service") => Some(&LABEL),
        ("storage.k8s.io", "CSIDriver") => Some(&DRIVER),
        ("", "Event") => None,
        ("" | "apps" | "batch" | "storage.k8s.io" | "snapshot.storage.k8s.io", _) => Some(&SUBDOMAIN),
        _ => None,
    }
}

fn name(out: &mut Sink<'_>, object: &Object, node: &Node, form: &Form) {
    if !form.fits(node.text()) {
        out.error(object, node, &format!("`{}` is not a valid name here", node.text()), &form.help());
    }
}

fn labels(out: &mut Sink<'_>, object: &Object, labels: &Node) {
    for entry in labels.entries() {
        let (prefix, key) = entry.key.split_once('/').unwrap_or(("", &entry.key));
        if is_known(&entry.key) && !(SUBDOMAIN.fits(prefix) && LABEL_TEXT.fits(key)) {
            out.error(object, entry, &format!("`{}` is not a valid label", entry.key), &LABEL_TEXT.help());
        } else if !LABEL_TEXT.fits(entry.value.text()) {
            let message = format!("the label `{}` has an invalid value", entry.key);
            out.error(object, &entry.value, &message, &LABEL_TEXT.help());
        }
    }
}
