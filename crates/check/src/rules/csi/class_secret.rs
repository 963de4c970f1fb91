use dunnage_catalog::Role;
use dunnage_manifest::{Entry, Object};

use crate::model::{Request, SECRET, SNAPSHOT_CLASS, STORAGE_CLASS, Set, is_known};
use crate::rules::references::Reference;
use crate::rules::sidecars::rule_text;
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "class-secret",
    about: "A class gives only one of a Secret's name and namespace, or names a Secret that is not there, or \
            that the sidecar which passes it on may not read.",
    example: "
 apiVersion: storage.k8s.io/v1
 kind: StorageClass
 metadata: {name: fast}
 provisioner: disk.example.com
 parameters:
   csi.storage.k8s.io/provisioner-secret-name: cloud
+  csi.storage.k8s.io/provisioner-secret-namespace: storage
",
    check,
};

const PREFIX: &str = "csi.storage.k8s.io/";

/// The sidecar that reads each kind of Secret. The kubelet reads the others.
const READERS: [(&str, Role); 4] = [
    ("provisioner", Role::Provisioner),
    ("controller-publish", Role::Attacher),
    ("controller-expand", Role::Resizer),
    ("snapshotter", Role::Snapshotter),
];

fn check<'a>(set: &Set<'a>, out: &mut Sink<'_>) {
    for class in set.of(STORAGE_CLASS).chain(set.of(SNAPSHOT_CLASS)) {
        let parameters = &class["parameters"];
        for entry in parameters.entries() {
            let Some((user, part)) = entry.key.strip_prefix(PREFIX).and_then(|it| it.rsplit_once("-secret-")) else {
                continue;
            };
            let other = format!("{PREFIX}{user}-secret-{}", if part == "name" { "namespace" } else { "name" });
            match parameters.get(&other) {
                None => {
                    out.error(class, entry, "a Secret needs both its name and its namespace", &format!("add `{other}`"))
                }
                Some(namespace) if part == "name" => secret(set, out, class, entry, user, namespace.text()),
                Some(_) => {}
            }
        }
    }
}

fn secret<'a>(set: &Set<'a>, out: &mut Sink<'_>, class: &'a Object, entry: &Entry, user: &str, namespace: &str) {
    let name = entry.value.text();
    let reference = Reference { from: class, at: &entry.value, kind: SECRET, namespace: Some(namespace), name };
    reference.follow(set, out, None, Severity::Warning);

    let driver = class.get("provisioner").unwrap_or(&class["driver"]).text();
    let reader = READERS.iter().find(|(known, _)| *known == user).and_then(|(_, role)| set.part(driver, *role));
    let Some((workload, container)) = reader.filter(|(_, container)| !container.has_own_kubeconfig()) else {
        return;
    };
    let access = set.rbac().access(set, workload.namespace, workload.account().0);
    let names: Vec<String> = is_known(name).then(|| name.to_owned()).into_iter().collect();
    if !access.allows(Request {
        verb: "get",
        group: "",
        resource: "secrets",
        names: &names,
        within: Some(Some(namespace)),
    }) {
        set.rbac().ask_for_all(set);
        let is_named = workload.driver.as_ref().is_some_and(|driver| driver.is_certain);
        let severity = Severity::error_if(is_named && access.is_settled && access.unread_role.is_none());
        let message = format!("`{}` may not read the Secret `{name}` in `{namespace}`", container.name());
        let help = format!(
            "bind the account `{}` to a Role there with:\n{}\n  resourceNames: [{name}]",
            workload.account().0,
            rule_text("", "secrets", &["get"])
        );
        out.add(severity, class, &entry.value, &message, &help);
    }
}
