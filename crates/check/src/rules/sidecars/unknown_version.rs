use dunnage_catalog::{ImageRef, Role};

use crate::Rule;
use crate::model::Set;
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "unknown-version",
    about: "The catalog does not describe a sidecar's image or version, or a script starts it, so its flags \
            and permissions were not judged. Its wiring still is.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - name: liveness
-      image: registry.k8s.io/sig-storage/livenessprobe:canary
+      image: registry.k8s.io/sig-storage/livenessprobe:v2.19.0
       volumeMounts: [{name: socket, mountPath: /run/csi}]
   volumes: [{name: socket, hostPath: {path: /run/driver}}]
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for (workload, container) in set.containers().filter(|(_, it)| !it.is_init && it.invocation().is_none()) {
        let (name, image) = (container.name(), container.image());
        let Some(program) = container.program else {
            if workload.has_sidecars() {
                out.report.leave_unchecked(format!(
                    "container of unknown image {}",
                    ImageRef::parse(image.text()).repository
                ));
            }
            continue;
        };
        let (oldest, newest) = program.versions;
        let (cause, help) = match container.release {
            Some(_) if program.role == Role::Driver => continue,
            Some(_) => ("another program starts it", "run it directly, with its flags in `args`".to_owned()),
            None if image.is_unfilled() => {
                ("its image is a variable", "give the value with `--var` or `--var-file`".to_owned())
            }
            None => (
                "its version is unknown",
                format!(
                    "the catalog describes {} from {oldest} to {newest}, by the image's name and tag",
                    program.name
                ),
            ),
        };
        out.note(
            workload.object,
            image,
            &format!("the flags and permissions of `{name}` are unchecked: {cause}"),
            &help,
        );
    }
}
