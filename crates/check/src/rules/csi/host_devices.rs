use dunnage_catalog::{Capability, Role};

use super::node_plugin::on_linux;
use crate::Rule;
use crate::model::Set;
use crate::sink::{Sink, key};

pub const RULE: Rule = Rule {
    name: "host-devices",
    about: "The node plugin of a driver that attaches disks does not mount the node's `/dev`. A container's \
            own is filled once, at its start, so it never sees a disk that is attached later.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: node}
 spec:
   containers:
     - name: driver
       image: example.com/aws-ebs-csi-driver:v1.64.0
       securityContext: {privileged: true}
       volumeMounts:
         - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
+        - {name: devices, mountPath: /dev}
     - name: registrar
       image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0
       args:
         - --csi-address=/kubelet/plugins/ebs/csi.sock
         - --kubelet-registration-path=/var/lib/kubelet/plugins/ebs/csi.sock
         - --plugin-registration-path=/kubelet/plugins_registry
       volumeMounts: [{name: kubelet, mountPath: /kubelet}]
   volumes:
     - {name: kubelet, hostPath: {path: /var/lib/kubelet}}
+    - {name: devices, hostPath: {path: /dev}}
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for (workload, _) in on_linux(set) {
        let Some(driver) = workload.with_role(Role::Driver) else { continue };
        let attaches = driver.program.is_some_and(|program| program.capabilities.contains(&Capability::Attach));
        let has_devices = workload.host_mounts(driver).any(|(_, path)| path.as_str() == "/dev");
        if attaches && !has_devices && !workload.has_vague_mounts(driver) {
            let message = format!("`{}` will not see disks that are attached after it starts", driver.name());
            out.warning(
                workload.object,
                key(driver.node, "volumeMounts"),
                &message,
                "mount the host path /dev at /dev",
            );
        }
    }
}
