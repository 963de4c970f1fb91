use super::node_plugin::Socket;
use crate::model::{Container, Set, Storage, Workload};
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "socket-mismatch",
    about: "A sidecar looks for the driver's socket where the driver does not put it, and waits forever. \
            Sockets are compared by volume and by the path within it, so containers may mount the volume \
            in different places.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - name: driver
       image: example.com/driver:v1
       args: [--endpoint=unix:///csi/csi.sock]
       volumeMounts: [{name: socket, mountPath: /csi}]
     - name: liveness
       image: registry.k8s.io/sig-storage/livenessprobe:v2.19.0
-      args: [--csi-address=/run/csi/driver.sock]
+      args: [--csi-address=/run/csi/csi.sock]
       volumeMounts: [{name: socket, mountPath: /run/csi}]
   volumes: [{name: socket, emptyDir: {}}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for workload in set.workloads.iter().filter(|workload| workload.has_sidecars()) {
        let served: Vec<_> = workload.driver_candidates().filter_map(|it| Socket::of_driver(workload, it)).collect();
        let sidecars = workload.running().filter(|container| container.is_sidecar());
        let sought: Vec<_> = sidecars.filter_map(|it| Socket::of_sidecar(workload, it)).collect();
        let (private, shared): (Vec<_>, Vec<_>) = sought.iter().partition(|it| it.mounted.storage == Storage::Private);
        for socket in private {
            let (name, path) = (socket.container.name(), socket.setting.value);
            let message = format!("`{name}` looks for the driver at {path}, which is on no volume");
            out.error(workload.object, socket.setting.node, &message, &advice(workload, socket, served.first()));
        }
        let unserved: Vec<_> = shared.iter().filter(|it| !could_be_served(workload, &served, it)).collect();
        let is_certain =
            |driver: &Socket<'_, '_>| driver.container.program.is_some() || driver.setting.node.text().starts_with('-');
        match served.as_slice() {
            // When the sidecars agree among themselves, the driver is the one to move.
            [driver]
                if unserved.len() == sought.len() && sought.len() > 1
                    || driver.mounted.storage == Storage::Private && !unserved.is_empty() =>
            {
                let message = format!(
                    "`{}` serves at {}, where its sidecars do not look",
                    driver.container.name(),
                    driver.setting.value
                );
                let severity = Severity::error_if(is_certain(driver));
                out.add(
                    severity,
                    workload.object,
                    driver.setting.node,
                    &message,
                    &advice(workload, driver, Some(unserved[0])),
                );
            }
            _ => {
                for socket in unserved {
                    let message =
                        format!("no container serves the socket that `{}` looks for", socket.container.name());
                    let severity = Severity::error_if(served.iter().any(is_certain));
                    out.add(
                        severity,
                        workload.object,
                        socket.setting.node,
                        &message,
                        &advice(workload, socket, served.first()),
                    );
                }
            }
        }
    }
}

fn could_be_served<'a>(workload: &Workload<'a>, served: &[Socket<'_, 'a>], sought: &Socket<'_, 'a>) -> bool {
    let storage = &sought.mounted.storage;
    let mentions = |container: &Container<'a>| {
        let paths = container.texts().filter_map(|text| text.rsplit('=').next());
        paths.filter_map(|path| workload.follow(container, path)).any(|it| it.storage == *storage)
    };
    let could_serve = |container: &Container<'a>| match served.iter().find(|it| std::ptr::eq(it.container, container)) {
        Some(socket) => socket.mounted.storage == *storage || container.program.is_none() && mentions(container),
        None if container.calls_a_driver() && !served.is_empty() => false,
        None => workload.has_vague_mounts(container) || path_to(workload, container, storage).is_some(),
    };
    // A socket on the node may be served by another pod.
    let is_elsewhere = matches!(storage, Storage::Host(_)) && served.is_empty();
    is_elsewhere || workload.driver_candidates().next().is_none() || workload.driver_candidates().any(could_serve)
}

/// The path under which a container sees a file.
fn path_to<'a>(workload: &Workload<'a>, container: &Container<'a>, file: &Storage<'a>) -> Option<String> {
    container.mounts().iter().find_map(|mount| {
        let folder = mount["mountPath"].text();
        let rest = match (file, &workload.follow(container, folder)?.storage) {
            (Storage::Host(path), Storage::Host(root)) => path.below(root)?,
            (Storage::Volume(name, path), Storage::Volume(other, root)) if name == other => path.below(root)?,
            _ => return None,
        };
        Some(format!("{}{rest}", folder.trim_end_matches('/')))
    })
}

/// How to bring `wrong` to the socket of `right`.
fn advice<'a>(workload: &Workload<'a>, wrong: &Socket<'_, 'a>, right: Option<&Socket<'_, 'a>>) -> String {
    let Some((right, (_, volume))) = right.and_then(|right| Some((right, right.mounted.through?))) else {
        return "mount one volume in the driver and in its sidecars, and put the socket there".to_owned();
    };
    let (name, other) = (wrong.container.name(), right.container.name());
    match path_to(workload, wrong.container, &right.mounted.storage) {
        Some(path) => format!("`{name}` sees the socket of `{other}` at {path}"),
        None => {
            format!("mount the volume `{}` in `{name}`, as `{other}` does", volume["name"].text())
        }
    }
}
