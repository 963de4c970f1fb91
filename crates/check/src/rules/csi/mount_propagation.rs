use dunnage_catalog::Capability;

use super::node_plugin::{driver_of, on_linux};
use crate::model::{Container, Path, Set, Storage, Workload};
use crate::sink::{Sink, key};
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "mount-propagation",
    about: "A node plugin does not have the kubelet's folder of pods under its own path and `Bidirectional`. \
            Its mounts then succeed inside its container only, and pods write to the node's own disk. For a \
            driver that the catalog does not know, this is a warning.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: node}
 spec:
   containers:
     - name: driver
       image: example.com/driver:v1
       securityContext: {privileged: true}
       volumeMounts:
         - name: kubelet
           mountPath: /var/lib/kubelet
+          mountPropagation: Bidirectional
     - name: registrar
       image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0
       args:
         - --csi-address=/kubelet/plugins/disks/csi.sock
         - --kubelet-registration-path=/var/lib/kubelet/plugins/disks/csi.sock
         - --plugin-registration-path=/kubelet/plugins_registry
       volumeMounts: [{name: kubelet, mountPath: /kubelet}]
   volumes: [{name: kubelet, hostPath: {path: /var/lib/kubelet}}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for (workload, kubelet) in on_linux(set) {
        let Some(driver) = driver_of(workload).filter(|it| !forwards(workload, it, &kubelet)) else {
            continue;
        };
        let stages = driver.program.is_some_and(|program| program.capabilities.contains(&Capability::Attach));
        let folders = [Some("/pods"), stages.then_some("/plugins/kubernetes.io/csi")];
        let is_served = |folder: &Path| workload.driver_candidates().any(|it| propagates(workload, it, folder));
        if let Some(folder) = folders.into_iter().flatten().map(|it| kubelet.join(it)).find(|it| !is_served(it)) {
            explain(out, workload, driver, &folder);
        }
    }
}

/// Whether it also has another plugin's folder, as a proxy does that leaves the mounting to that plugin.
fn forwards<'a>(workload: &Workload<'a>, driver: &Container<'a>, kubelet: &Path) -> bool {
    let plugins = kubelet.join("/plugins");
    let folders =
        workload.host_mounts(driver).filter(|(_, path)| path.parent() == plugins && path.name() != "kubernetes.io");
    driver.program.is_none() && folders.count() > 1
}

/// Whether mounts that the container makes in a folder of the node reach it, or could for all we can tell.
fn propagates<'a>(workload: &Workload<'a>, container: &Container<'a>, folder: &Path) -> bool {
    let reaches = |mount: &dunnage_manifest::Node| {
        mount["mountPropagation"].text() == "Bidirectional" || mount["mountPropagation"].is_unfilled()
    };
    // A driver that we do not know may work through the node's root, or enter its namespaces.
    let has_root = workload.host_mounts(container).any(|(_, path)| path.as_str().is_empty())
        || workload.spec["hostPID"].as_bool() == Some(true);
    let direct = workload.follow(container, folder.as_str());
    workload.has_vague_mounts(container)
        || container.program.is_none() && has_root
        || direct.is_none_or(|it| {
            it.storage == Storage::Host(folder.clone()) && it.through.is_some_and(|(mount, _)| reaches(mount))
        })
}

fn explain<'a>(out: &mut Sink<'_>, workload: &Workload<'a>, driver: &Container<'a>, folder: &Path) {
    let (object, name) = (workload.object, driver.name());
    let severity = Severity::error_if(driver.program.is_some());
    let covering =
        workload.host_mounts(driver).filter(|(_, path)| folder.is_in(path)).max_by_key(|(_, path)| path.as_str().len());
    let has_other_kubelet = workload.host_mounts(driver).any(|(mount, path)| {
        mount["mountPropagation"].text() == "Bidirectional"
            && path.as_str().contains("/kubelet")
            && !path.is_in(&folder.parent())
            && folder.name() == "pods"
    });
    match covering {
        Some((mount, path)) if Path::parse(mount["mountPath"].text()).as_ref() != Some(&path) => {
            let message = format!("the kubelet sends `{name}` paths in {path}, which it has mounted somewhere else");
            out.add(severity, object, &mount["mountPath"], &message, &format!("write `mountPath: {path}`"));
        }
        Some((mount, path)) => {
            let message = format!("the mounts that `{name}` makes in {path} never reach the node");
            out.add(
                severity,
                object,
                key(mount, "mountPropagation"),
                &message,
                "give this mount `mountPropagation: Bidirectional`",
            );
        }
        // `kubelet-dir` has said so.
        None if has_other_kubelet => {}
        None => {
            let help = format!("mount the host path {folder} at {folder}, with `mountPropagation: Bidirectional`");
            out.add(
                severity,
                object,
                key(driver.node, "volumeMounts"),
                &format!("`{name}` does not mount {folder}"),
                &help,
            );
        }
    }
}
