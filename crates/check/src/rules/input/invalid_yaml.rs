use crate::Rule;

pub const RULE: Rule = Rule {
    name: "invalid-yaml",
    about: "A document is not YAML, or is past a limit on size or nesting. The file's other documents \
            are still judged.",
    example: "
 apiVersion: v1
 kind: Namespace
 metadata:
   name: storage
-   labels: {team: platform}
+  labels: {team: platform}
",
    check: |_, _| {},
};
