use std::collections::BTreeMap;

use dunnage_catalog::Driver;

use crate::Rule;
use crate::model::{STORAGE_CLASS, Set, is_known};
use crate::sink::{Sink, key};

pub const RULE: Rule = Rule {
    name: "class-parameters",
    about: "A StorageClass of a catalog driver has a parameter or a value that the driver does not know, or \
            lacks one that it needs. Another version of the driver may differ, so this is a warning.",
    example: "
 apiVersion: storage.k8s.io/v1
 kind: StorageClass
 metadata: {name: shared}
 provisioner: nfs.csi.k8s.io
 parameters:
   server: nfs.example.com
-  shares: /exports
+  share: /exports
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for class in set.of(STORAGE_CLASS) {
        let written = &class["parameters"];
        let Some(driver) = Driver::for_provisioner(class["provisioner"].text()) else { continue };
        let pairs = written
            .entries()
            .iter()
            .map(|it| (it.key.to_string(), it.value.as_written().unwrap_or_default().into_owned()));
        let given: BTreeMap<String, String> = pairs.collect();
        // A class without parameters may serve only volumes that are made by hand.
        if given.is_empty() || !given.keys().all(|name| is_known(name)) {
            continue;
        }
        for (parameter, fault) in driver.check_parameters(&given, None) {
            let at = parameter.map_or(key(class, "parameters"), |name| key(written, name));
            out.warning(
                class,
                at,
                &fault.message,
                fault.help.as_deref().unwrap_or("see `dunnage catalog` for the driver's parameters"),
            );
        }
    }
}
