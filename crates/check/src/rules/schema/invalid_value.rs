use dunnage_manifest::{Node, suggestion};

use crate::Rule;
use crate::model::Set;
use crate::schema::{FaultKind, Scalar};
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "invalid-value",
    about: "A value has the wrong type, or is none of the field's choices. Unquoted, `true`, `no` and \
            `0777` are not strings.",
    example: "
 apiVersion: storage.k8s.io/v1
 kind: StorageClass
 metadata: {name: fast}
 provisioner: disk.example.com
 parameters:
-  encrypted: true
+  encrypted: \"true\"
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for fault in &set.verdicts().faults {
        let field = fault.field;
        let (message, help) = match &fault.kind {
            FaultKind::WrongType { found, expected, scalar } => {
                let is_text = found.as_str().is_some() && matches!(scalar, Some(Scalar::Base64 | Scalar::Quantity));
                let instead = if is_text { String::new() } else { format!(", not {}", found.type_name()) };
                (format!("`{field}` takes {expected}{instead}"), type_help(found, expected, *scalar))
            }
            FaultKind::NoSuchChoice { found, choices } => {
                (format!("`{field}` cannot be `{found}`"), suggestion(found, choices.iter().copied()))
            }
            _ => continue,
        };
        out.error(fault.object, fault.span, &message, &help);
    }
}

fn type_help(found: &Node, expected: &str, scalar: Option<Scalar>) -> String {
    let is_quoted = found.text().parse::<f64>().is_ok() || matches!(found.text(), "true" | "false");
    match scalar {
        Some(Scalar::Base64) => "encode the value, or move it to `stringData` in a Secret".to_owned(),
        Some(Scalar::String) if found.as_written().is_some() => "put the value in quotes".to_owned(),
        Some(Scalar::Integer | Scalar::Number | Scalar::Boolean) if is_quoted => "remove the quotes".to_owned(),
        None if found.is_list() => "remove the `-` that makes it a list".to_owned(),
        None if expected == "a list" => "begin each item with `- `".to_owned(),
        _ => format!("write {expected}"),
    }
}
