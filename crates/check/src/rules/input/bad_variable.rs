use crate::Rule;

pub const RULE: Rule = Rule {
    name: "bad-variable",
    about: "A `${…}` expression is malformed, or has no value although others were given one. Without \
            any values, variables count as unknown and the rest is judged.",
    example: "# with --var CLUSTER=blue
 apiVersion: v1
 kind: Namespace
 metadata:
-  name: storage-${CLUSTR}
+  name: storage-${CLUSTER}
",
    check: |_, _| {},
};
