//! The kubelet of a node does not know the driver.

use crate::causes::prelude::*;

const RULE: &str = "driver-unregistered";

/// The driver's pod is ready, and still the kubelet has not heard of it.
pub fn explain_pod(world: &World, part: &Part, pod: &Pod) -> Option<Fault> {
    let (driver, node) = (part.driver.filter(|_| part.is_node_plugin() && !part.is_hosted)?, pod.node()?);
    let since = pod.ready_since().filter(|_| pod.is_active())?;
    let since = Some(since).max(world.node(node).and_then(Node::changed_at));
    if !world.is_unregistered(driver, node) || !world.has_lasted(since) {
        return None;
    }
    let evidence = format!("{} is ready, but CSINode {node} does not list the driver", pod.id());
    let fault = super::wrong_kubelet_dir::registers_elsewhere(world, part).unwrap_or_else(|| {
        let registrar = part.container_for(Role::Registrar).or(pod.containers().next().map(|it| &*it.name));
        part.fault(RULE, "runs, but has not registered with the kubelet")
            .seen_if(part.kubelet_dir().map(|dir| format!("it takes the kubelet's folder to be {dir}")))
            .help("compare its host paths and --kubelet-registration-path with the kubelet's --root-dir")
            .next(super::logs(pod, registrar.unwrap_or_default()))
    });
    Some(fault.seen(evidence))
}

/// The driver has no pod on the node.
pub fn explain_node(world: &World, driver: &str, name: &str, since: Option<jiff::Timestamp>) -> Option<Fault> {
    let node = world.node(name).filter(|_| world.is_unregistered(driver, name) && world.has_lasted(since))?;
    let evidence = format!("CSINode {name} does not list the driver");
    let plugins: Vec<&Part> = world.node_plugins(driver).collect();
    let Some(part) = plugins.iter().min_by_key(|part| (obstacle(part, node).is_some(), !part.has_ready_pod())) else {
        // A provisioner that is no CSI driver registers nowhere.
        let is_csi = world.parts_of(driver).next().is_none() || world.csi_driver(driver).is_some();
        let fault =
            Fault::new(RULE, LinkKind::Driver, CsiDriver::id_of(driver), format!("{driver} has no node plugin"))
                .seen(evidence)
                .help("install the driver's DaemonSet, or correct the driver's name in the volume")
                .next("kubectl get csidrivers");
        return (is_csi && !world.is_registered_anywhere(driver)).then_some(fault);
    };
    let Some(obstacle) = obstacle(part, node) else { return super::stopped::explain(world, part) };
    let fault = part
        .fault(RULE, "does not run on every node that needs it")
        .seen(evidence)
        .seen(obstacle)
        .help("let the DaemonSet run on that node, or keep pods with such volumes off it")
        .next(kubectl("edit", &part.id()));
    Some(fault)
}

fn obstacle(part: &Part, node: &Node) -> Option<String> {
    let spec: PodSpec = part.object()["spec"]["template"]["spec"].decode().ok()?;
    if !spec.selects(node) {
        return Some(format!("its node selector or affinity leaves out {}", node.name()));
    }
    // Kubernetes has every DaemonSet tolerate its own taints.
    let taint = spec.barred_by(node).find(|taint| !taint.key.starts_with("node.kubernetes.io/"))?;
    Some(format!("it does not tolerate the taint {} of {}", taint.key, node.name()))
}

/// Whether a failure at this time may be due only to the driver's pod on the node being replaced.
pub fn is_starting(world: &World, driver: &str, node: &str, failed_at: Option<jiff::Timestamp>) -> bool {
    let pod = world.node_plugins(driver).find_map(|part| part.pod_on(node));
    match pod.filter(|pod| pod.is_active()).map(Pod::ready_since) {
        Some(Some(ready)) => {
            !world.has_lasted(Some(ready)) || (failed_at <= Some(ready) && !world.is_overdue(Some(ready)))
        }
        Some(None) => true,
        None => world.node_plugins(driver).next().is_some(),
    }
}
