use std::collections::HashMap;

use super::node_plugin::{Socket, registrars};
use crate::Rule;
use crate::model::{Placement, Set, Storage, Workload};
use crate::sink::{Sink, key};

pub const RULE: Rule = Rule {
    name: "socket-folder",
    about: "The folder of a driver's socket is mounted read-only, must exist before the pod that would make \
            it, is shared with another driver, or has the socket deleted by a sidecar's `preStop` hook \
            while the driver still runs.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - name: driver
       image: example.com/driver:v1
       args: [--endpoint=unix:///csi/csi.sock]
-      volumeMounts: [{name: socket, mountPath: /csi, readOnly: true}]
+      volumeMounts: [{name: socket, mountPath: /csi}]
     - name: liveness
       image: registry.k8s.io/sig-storage/livenessprobe:v2.19.0
       args: [--csi-address=/csi/csi.sock]
       volumeMounts: [{name: socket, mountPath: /csi}]
   volumes: [{name: socket, emptyDir: {}}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for workload in set.workloads.iter().filter(|workload| workload.has_sidecars()) {
        for socket in workload.driver_candidates().filter_map(|it| Socket::of_driver(workload, it)) {
            if let Some((mount, _)) =
                socket.mounted.through.filter(|(mount, _)| mount["readOnly"].as_bool() == Some(true))
            {
                let message = format!("`{}` cannot make its socket in a read-only mount", socket.container.name());
                out.error(workload.object, key(mount, "readOnly"), &message, "remove `readOnly`");
            }
        }
    }
    let mut owners: HashMap<_, &Workload<'_>> = HashMap::new();
    for (workload, registrar) in registrars(set) {
        let Some(socket) = Socket::of_sidecar(workload, registrar) else { continue };
        let (Storage::Host(path), Some((_, volume))) = (&socket.mounted.storage, socket.mounted.through) else {
            continue;
        };
        let (object, host) = (workload.object, &volume["hostPath"]);
        let is_own_folder = host["path"].text().split_once("/plugins/").is_some_and(|(_, rest)| !rest.is_empty());
        if host["type"].text() == "Directory" && is_own_folder {
            out.warning(
                object,
                &host["type"],
                "the socket's folder does not exist on a new node",
                "write `DirectoryOrCreate`",
            );
        }
        let hook = &registrar.node["lifecycle"]["preStop"]["exec"]["command"];
        let deletes = |word: &&dunnage_manifest::Node| {
            word.text().starts_with("rm ") && word.text().split(' ').any(|it| it == socket.setting.value)
        };
        if let Some(command) = hook.items().iter().find(deletes) {
            let message = "when the registrar restarts, this deletes the socket of the running driver";
            out.warning(object, command, message, "remove the hook; the registrar cleans up after itself");
        }
        let owner = *owners.entry((path.clone(), workload.is_windows())).or_insert(workload);
        let share_nodes =
            || Placement::of(owner).zip(Placement::of(workload)).is_some_and(|(one, other)| one.overlaps(&other));
        if owner.object.id() != object.id() && share_nodes() {
            let message = format!("{} has its socket at {path} too", owner.object.id());
            out.warning(object, &host["path"], &message, "give each driver a folder of its own under `plugins`");
        }
    }
}
