use crate::Rule;

pub const RULE: Rule = Rule {
    name: "invalid-input",
    about: "A file cannot be read, a kustomization does not build, a Stack does not render, or an object \
            lacks its `apiVersion` or `kind`.",
    example: "
-apiversion: v1
+apiVersion: v1
 kind: Namespace
 metadata: {name: storage}
",
    check: |_, _| {},
};
