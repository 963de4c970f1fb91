use crate::Rule;
use crate::model::{STORAGE_CLASS, Set};
use crate::sink::{Sink, key};

pub const RULE: Rule = Rule {
    name: "binding-mode",
    about: "A class binds at once, which is the default, though its volumes live on one node or in one \
            zone. They are made before the scheduler has placed their pod, or not at all.",
    example: "
 apiVersion: storage.k8s.io/v1
 kind: StorageClass
 metadata: {name: local-path}
 provisioner: rancher.io/local-path
+volumeBindingMode: WaitForFirstConsumer
",
    check,
};

const ON_ONE_NODE: [&str; 3] = ["rancher.io/local-path", "local.dunnage.dev", "kubernetes.io/no-provisioner"];
const IN_ONE_ZONE: [&str; 2] = ["ebs.csi.aws.com", "disk.csi.azure.com"];

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for class in set.of(STORAGE_CLASS).filter(|class| matches!(class["volumeBindingMode"].text(), "" | "Immediate")) {
        let (driver, at) = (class["provisioner"].text(), key(class, "volumeBindingMode"));
        let at = if class.get("volumeBindingMode").is_some() { at } else { class["provisioner"].span };
        let help = "write `volumeBindingMode: WaitForFirstConsumer`";
        if ON_ONE_NODE.contains(&driver) {
            out.warning(
                class,
                at,
                "volumes of this class live on one node, and are bound before their pod has one",
                help,
            );
        } else if IN_ONE_ZONE.contains(&driver) && class.get("allowedTopologies").is_none() {
            out.note(class, at, "volumes of this class may be made in a zone where their pod cannot run", help);
        }
    }
}
