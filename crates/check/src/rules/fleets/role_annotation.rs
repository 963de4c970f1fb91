use crate::Rule;
use crate::model::{ACCOUNT, Set, is_known};
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "role-annotation",
    about: "A ServiceAccount's `eks.amazonaws.com/role-arn` is not the ARN of an IAM role. Often it is that \
            of the role's policy.",
    example: "
 apiVersion: v1
 kind: ServiceAccount
 metadata:
   name: ebs-csi-controller-sa
   annotations:
-    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:policy/ebs
+    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/ebs
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for account in set.of(ACCOUNT) {
        let arn = &account["metadata"]["annotations"]["eks.amazonaws.com/role-arn"];
        let parts: Vec<&str> = arn.text().splitn(6, ':').collect();
        let is_role = matches!(parts.as_slice(), ["arn", _, "iam", _, _, resource] if resource.starts_with("role/"));
        if !is_role && !arn.text().is_empty() && is_known(arn.text()) {
            out.error(account, arn, "this is not the ARN of an IAM role", "write `arn:aws:iam::ACCOUNT:role/NAME`");
        }
    }
}
