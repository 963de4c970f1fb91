use crate::Rule;
use crate::model::Set;
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "duplicate-key",
    about: "A mapping has one key twice. kubectl keeps only the last value, and kustomize and Flux refuse \
            the file. A lost `---` between two objects looks like this too.",
    example: "
 apiVersion: storage.k8s.io/v1
 kind: StorageClass
 metadata: {name: fast}
 provisioner: disk.example.com
-parameters: {type: ssd}
-parameters: {zone: a}
+parameters: {type: ssd, zone: a}
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for object in &set.objects {
        let is_two_objects = object.duplicate_keys.iter().any(|duplicate| duplicate.key == "kind")
            && object.duplicate_keys.iter().any(|duplicate| duplicate.key == "metadata");
        for duplicate in &object.duplicate_keys {
            let line = object.locate(duplicate.first).map_or(0, |first| first.position().line);
            let advice =
                if is_two_objects { "put `---` between the two objects" } else { "keep one, or merge the two" };
            let help = format!("the value on line {line} is lost; {advice}");
            out.error(object, duplicate.second, &duplicate.to_problem().message, &help);
        }
    }
}
