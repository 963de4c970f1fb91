use crate::Rule;
use crate::model::{Set, is_known};
use crate::rules::did_you_mean;
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "unknown-volume",
    about: "A container mounts a volume that its pod does not have.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - name: driver
       image: example.com/driver:v1
-      volumeMounts: [{name: sockets-dir, mountPath: /csi}]
+      volumeMounts: [{name: socket-dir, mountPath: /csi}]
   volumes: [{name: socket-dir, emptyDir: {}}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for workload in &set.workloads {
        let (object, volumes) = (workload.object, &workload.spec["volumes"]);
        let claims =
            object["spec"]["volumeClaimTemplates"].items().iter().map(|claim| claim["metadata"]["name"].text());
        let names: Vec<&str> = volumes.items().iter().map(|volume| volume["name"].text()).chain(claims).collect();
        if volumes.is_unfilled() || !names.iter().all(|name| is_known(name)) {
            continue;
        }
        let used = object.containers().flat_map(|it| [&it["volumeMounts"], &it["volumeDevices"]]);
        for node in used.flat_map(|list| list.items()).map(|mount| &mount["name"]) {
            let Some(name) = node.as_str().filter(|name| is_known(name)) else { continue };
            if workload.volume(name).is_none() && !names.contains(&name) {
                let help =
                    did_you_mean(name, names.iter().copied()).unwrap_or_else(|| format!("add `{name}` to `volumes`"));
                out.error(object, node, &format!("this pod has no volume `{name}`"), &help);
            }
        }
    }
}
