use crate::model::Set;
use crate::rules::did_you_mean;
use crate::schema::{FaultKind, NEWEST};
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "unknown-field",
    about: "A field is not in the object's schema at this Kubernetes version. A strict client is refused, \
            and any other loses the field without a word.",
    example: "
 apiVersion: storage.k8s.io/v1
 kind: CSIDriver
 metadata: {name: disk.example.com}
 spec:
-  attachrequired: false
+  attachRequired: false
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let is_past_schemas = set.kubernetes().is_some_and(|version| version > NEWEST);
    for fault in &set.verdicts().faults {
        let field = fault.field;
        match fault.kind {
            FaultKind::UnknownField { parent, known } => {
                let names = known.names();
                let near = did_you_mean(field, names.iter().copied());
                let severity = Severity::error_if(fault.is_custom || near.is_some() || !is_past_schemas);
                let help = near.unwrap_or_else(|| match successors(field, &names).as_slice() {
                    [] => "remove it, or check its indentation".to_owned(),
                    successors => format!("did you mean `{}`?", successors.join("` or `")),
                });
                out.add(severity, fault.object, fault.span, &format!("`{parent}` has no field `{field}`"), &help);
            }
            FaultKind::TooNew { version } => {
                let message = format!("Kubernetes {version} has no field `{field}` yet");
                out.error(fault.object, fault.span, &message, "remove it, or upgrade the cluster first");
            }
            _ => {}
        }
    }
}

/// A field that was split leaves others whose names begin with its own.
fn successors<'a>(field: &str, names: &[&'a str]) -> Vec<&'a str> {
    names.iter().copied().filter(|name| field.len() > 3 && name.starts_with(field)).take(3).collect()
}
