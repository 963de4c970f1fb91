use super::node_plugin::registrars;
use crate::Rule;
use crate::model::{Set, Storage};
use crate::sink::{Sink, key};

pub const RULE: Rule = Rule {
    name: "registration-dir",
    about: "The registrar cannot put its socket into the kubelet's `plugins_registry`, so the kubelet never \
            learns of the driver, though the pod may look healthy.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: node}
 spec:
   containers:
     - name: registrar
       image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0
       args: [--kubelet-registration-path=/var/lib/kubelet/plugins/disks/socket]
       volumeMounts: [{name: socket, mountPath: /run/csi}, {name: registry, mountPath: /registration}]
   volumes:
     - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/disks}}
-    - {name: registry, hostPath: {path: /var/lib/kubelet/plugins}}
+    - {name: registry, hostPath: {path: /var/lib/kubelet/plugins_registry}}
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for (workload, registrar) in registrars(set) {
        let Some(folder) = workload.registration_folder(registrar) else { continue };
        let (object, name) = (workload.object, registrar.name());
        let help = "mount the host path /var/lib/kubelet/plugins_registry at /registration";
        match (&folder.storage, folder.through) {
            (Storage::Host(path), Some((mount, _))) if path.as_str().split('/').any(|it| it == "plugins_registry") => {
                if mount["readOnly"].as_bool() == Some(true) {
                    let message = format!("`{name}` cannot register the driver through a read-only mount");
                    out.error(object, key(mount, "readOnly"), &message, "remove `readOnly`");
                }
            }
            (Storage::Host(path), Some((_, volume))) => {
                let message = format!("`{name}` registers in {path}, and the kubelet watches only `plugins_registry`");
                out.error(object, &volume["hostPath"]["path"], &message, help);
            }
            (_, through) => {
                let at = through.map_or(registrar.word_or_name(None), |(_, volume)| volume);
                out.error(object, at, &format!("`{name}` registers in a folder that is not on the node"), help);
            }
        }
    }
}
