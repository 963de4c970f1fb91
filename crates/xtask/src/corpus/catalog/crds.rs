//! Our CRDs must accept and keep every field that upstream's do. No reason excuses a difference here.

use serde_json::Value;

use super::{items, text};

/// What decides whether a value is accepted or kept, and must therefore be the same.
const SAME: [&str; 5] = ["type", "format", "enum", "minimum", "x-kubernetes-int-or-string"];

/// What every object has, whatever its schema says.
const IMPLIED: [&str; 3] = ["apiVersion", "kind", "metadata"];

#[derive(Default)]
struct Comparison {
    fields: usize,
    faults: Vec<String>,
}

/// How many fields were compared, and the faults. A CRD that only one side has is a fact, and judged as one.
pub fn compare(theirs: &[Value], ours: &[Value]) -> (usize, Vec<String>) {
    let mut comparison = Comparison::default();
    for theirs in theirs.iter().filter(|object| object["kind"] == "CustomResourceDefinition") {
        let name = &theirs["metadata"]["name"];
        if let Some(ours) = ours.iter().find(|ours| ours["metadata"]["name"] == *name) {
            comparison.crd(text(name), &theirs["spec"], &ours["spec"]);
        }
    }
    (comparison.fields, comparison.faults)
}

impl Comparison {
    fn same(&mut self, path: &str, pointer: &str, theirs: &Value, ours: &Value) {
        if theirs.pointer(pointer) != ours.pointer(pointer) {
            self.faults.push(format!("{path}: {pointer} differs"));
        }
    }

    fn crd(&mut self, name: &str, theirs: &Value, ours: &Value) {
        for pointer in ["/group", "/scope", "/names/kind", "/names/plural", "/names/shortNames"] {
            self.same(name, pointer, theirs, ours);
        }
        for theirs in items(&theirs["versions"]) {
            let path = format!("{name} {}", text(&theirs["name"]));
            let ours =
                items(&ours["versions"]).iter().find(|ours| ours["name"] == theirs["name"]).unwrap_or(&Value::Null);
            self.same(&path, "/served", theirs, ours);
            self.same(&path, "/storage", theirs, ours);
            if theirs["served"] == true {
                self.same(&path, "/subresources/status", theirs, ours);
                self.schema(&path, &theirs["schema"]["openAPIV3Schema"], &ours["schema"]["openAPIV3Schema"], &IMPLIED);
            }
        }
    }

    fn schema(&mut self, path: &str, theirs: &Value, ours: &Value, skipped: &[&str]) {
        self.fields += 1;
        SAME.iter().for_each(|key| self.same(path, &format!("/{key}"), theirs, ours));
        // Upstream asks for some fields in CEL instead.
        let rules = theirs["x-kubernetes-validations"].to_string().replace("__", "");
        for field in items(&ours["required"]).iter().filter(|field| !items(&theirs["required"]).contains(field)) {
            if !rules.contains(&format!("has(self.{})", text(field))) {
                self.faults.push(format!("{path}: only ours requires {field}"));
            }
        }
        let properties = theirs["properties"].as_object().into_iter().flatten();
        for (name, theirs) in properties.filter(|(name, _)| !skipped.contains(&name.as_str())) {
            self.schema(&format!("{path}.{name}"), theirs, &ours["properties"][name], &[]);
        }
        for key in ["items", "additionalProperties"].into_iter().filter(|key| theirs.get(key).is_some()) {
            self.schema(&format!("{path}[]"), &theirs[key], &ours[key], &[]);
        }
    }
}
