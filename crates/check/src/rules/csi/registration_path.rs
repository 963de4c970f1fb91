use super::node_plugin::{Socket, registrars};
use crate::model::{Path, Set, Storage};
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "registration-path",
    about: "`--kubelet-registration-path` is not where the driver's socket lies on the node, so the kubelet \
            cannot reach the driver. It is a warning if only the kubelet's own folder differs, since that \
            may be a link.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: node}
 spec:
   containers:
     - name: registrar
       image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0
       args:
         - --csi-address=/csi/csi.sock
-        - --kubelet-registration-path=/csi/csi.sock
+        - --kubelet-registration-path=/var/lib/kubelet/plugins/disks/csi.sock
       volumeMounts: [{name: socket, mountPath: /csi}, {name: registry, mountPath: /registration}]
   volumes:
     - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/disks}}
     - {name: registry, hostPath: {path: /var/lib/kubelet/plugins_registry}}
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for (workload, registrar) in registrars(set) {
        let (Some(socket), Some(given)) =
            (Socket::of_sidecar(workload, registrar), registrar.flag("kubelet-registration-path"))
        else {
            continue;
        };
        let Some(told) = Path::parse(given.value) else { continue };
        match &socket.mounted.storage {
            Storage::Host(real) if *real != told => {
                let tail = |path: &Path| path.as_str().rsplit_once("/plugins").map(|(_, tail)| tail.to_owned());
                let is_certain = tail(real).is_none() || tail(real) != tail(&told);
                let message = format!("the kubelet is sent to {told}, but on the node the socket is {real}");
                let help = format!("write `--kubelet-registration-path={real}`, or move the socket's host path");
                out.add(Severity::error_if(is_certain), workload.object, given.node, &message, &help);
            }
            Storage::Volume(name, _) => {
                let message =
                    format!("the socket is in the volume `{name}`, which is not on the node for the kubelet to reach");
                let help = format!("make it `hostPath: {{path: {}, type: DirectoryOrCreate}}`", told.parent());
                out.error(workload.object, workload.volume(name).unwrap_or(given.node), &message, &help);
            }
            _ => {}
        }
    }
}
