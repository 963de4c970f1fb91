use super::node_plugin::on_linux;
use crate::Rule;
use crate::model::{Path, Placement, Set, Workload};
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "kubelet-dir",
    about: "A node plugin assumes two different folders for the kubelet, or another than the cluster or the \
            set's other drivers have. Mounts then miss the pod, and its writes land on the node's own disk. \
            One folder may be a link to the other, so this is a warning.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: node}
 spec:
   containers:
     - name: registrar
       image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0
       args: [--kubelet-registration-path=/var/lib/k0s/kubelet/plugins/disks/socket]
       volumeMounts: [{name: socket, mountPath: /run/csi}, {name: registry, mountPath: /registration}]
   volumes:
     - {name: socket, hostPath: {path: /var/lib/k0s/kubelet/plugins/disks}}
     - {name: registry, hostPath: {path: /var/lib/k0s/kubelet/plugins_registry}}
-    - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
+    - {name: pods, hostPath: {path: /var/lib/k0s/kubelet/pods}}
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let mut first: Option<(&Workload<'_>, Path)> = None;
    for (workload, own) in on_linux(set) {
        let paths = workload.spec["volumes"].items().iter().map(|volume| &volume["hostPath"]["path"]);
        let mut assumed = paths.filter_map(|node| Some((node, kubelet_dir_in(&Path::parse(node.text())?)?))).peekable();
        let at = assumed.peek().map_or(workload.spec, |(node, _)| node);
        for (node, other) in assumed.filter(|(_, other)| !other.is_in(&own) && !own.is_in(other)) {
            let message = format!("this puts the kubelet in {other}, and the registrar puts it in {own}");
            out.warning(
                workload.object,
                node,
                &message,
                "use the kubelet's real folder in every host path, mount and argument",
            );
        }
        let help = "use the kubelet's real folder; in a Stack, `kubeletDir` rewrites every path";
        let real = set.context.facts.kubelet_dir.as_deref().and_then(Path::parse);
        let (neighbour, theirs) = first.get_or_insert_with(|| (workload, own.clone()));
        if let Some(real) = real.as_ref().filter(|real| **real != own) {
            out.warning(workload.object, at, &format!("this cluster's kubelet is in {real}, not in {own}"), help);
        } else if real.is_none()
            && *theirs != own
            && [neighbour, workload].iter().all(|it| Placement::of(it).is_some_and(|it| it.is_everywhere()))
        {
            let message = format!("this puts the kubelet in {own}, and {} puts it in {theirs}", neighbour.object.id());
            out.warning(workload.object, at, &message, help);
        }
    }
}

/// The path up to its last part that is called `kubelet`, if what follows is the kubelet's.
fn kubelet_dir_in(path: &Path) -> Option<Path> {
    let (start, rest) = path.as_str().rsplit_once("/kubelet")?;
    let is_kubelets = rest.is_empty() || ["/pods", "/plugins"].iter().any(|folder| rest.starts_with(folder));
    Path::parse(&format!("{start}/kubelet")).filter(|_| is_kubelets && !start.starts_with("/etc"))
}
