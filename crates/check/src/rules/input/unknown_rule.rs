use crate::model::Set;
use crate::sink::Sink;
use crate::{ALLOW_ANNOTATION, ALLOWABLE_REFUSALS, Finding, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "unknown-rule",
    about: "An annotation or a Stack allows a rule that does not exist, so it allows nothing.",
    example: "
 apiVersion: v1
 kind: Namespace
 metadata:
   name: storage
   annotations:
-    dunnage.dev/allow: unknown-feild
+    dunnage.dev/allow: unknown-field
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let complaint = |name: &str| Some((format!("there is no rule `{name}` to allow"), Rule::named(name).err()?));
    for object in &set.objects {
        let annotation = &object["metadata"]["annotations"][ALLOW_ANNOTATION];
        let names = annotation.text().split(',').map(str::trim).filter(|name| !name.is_empty());
        for (message, help) in names.filter_map(complaint) {
            out.warning(object, annotation, &message, &help);
        }
    }
    let allowed = set.context.allow.iter().map(|allow| allow.rule.as_str());
    for (message, help) in allowed.filter(|name| !ALLOWABLE_REFUSALS.contains(name)).filter_map(complaint) {
        out.report.findings.push(Finding::new(RULE.name, Severity::Warning, message, help));
    }
}
