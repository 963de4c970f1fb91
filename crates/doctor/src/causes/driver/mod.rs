//! Why a driver is not doing its job.

mod absent;
mod crashing;
mod image;
mod not_ready;
mod permission_denied;
mod stopped;
mod unregistered;
mod wrong_kubelet_dir;

pub use absent::explain as absent;
pub use unregistered::is_starting;
pub use wrong_kubelet_dir::mounts_elsewhere;

use super::complaint::Complaint;
use super::prelude::*;

type Cause = fn(&World, &Part, &Pod) -> Option<Fault>;

const POD_CAUSES: &[Cause] = &[image::explain, crashing::explain, wrong_kubelet_dir::explain_pod, not_ready::explain];

/// What is wrong with a workload, whether or not anything suffers from it yet.
pub fn of_part(world: &World, part: &Part) -> Vec<Fault> {
    let is_serving = part.has_ready_pod() && !part.is_node_plugin();
    let of_pods = part.pods().iter().filter_map(|pod| {
        let fault = of_pod(world, part, pod).map(|it| if is_serving { it.warning() } else { it });
        fault.or_else(|| unregistered::explain_pod(world, part, pod))
    });
    let own = stopped::explain(world, part).map(|fault| fault.warning().hosted_if(part.is_hosted));
    own.into_iter().chain(mounts_elsewhere(world, part)).chain(of_pods).collect()
}

fn of_pod(world: &World, part: &Part, pod: &Pod) -> Option<Fault> {
    let is_node_down = pod.node().and_then(|name| world.node(name)).is_some_and(|it| !it.is_ready());
    if !pod.is_active() || pod.ready_since().is_some() || (is_node_down && part.is_node_plugin()) {
        return None;
    }
    let fault = POD_CAUSES.iter().find_map(|cause| cause(world, part, pod))?;
    Some(fault.hosted_if(part.is_hosted))
}

/// Why a controller has not done something: it is down, it says why, or it lacks a permission.
pub fn controller_trouble(world: &World, driver: &str, role: Role, complaint: Option<Complaint>) -> Option<Fault> {
    let parts = world.controllers(driver, role);
    down(world, &parts).or_else(|| Some(complaint?.explain(world))).or_else(|| hindered(world, &parts, role))
}

pub fn down(world: &World, parts: &[&Part]) -> Option<Fault> {
    if parts.iter().any(|part| part.has_ready_pod()) {
        return None;
    }
    parts.iter().find_map(|part| {
        let of_pods = || part.pods().iter().find_map(|pod| of_pod(world, part, pod));
        stopped::explain(world, part).map(|fault| fault.hosted_if(part.is_hosted)).or_else(of_pods)
    })
}

/// The controller runs, but its log or `check` shows what holds it back.
pub fn hindered(world: &World, parts: &[&Part], role: Role) -> Option<Fault> {
    parts.iter().find_map(|part| {
        let checked = || {
            let mut findings = world.checked.iter().map(|(finding, _)| finding);
            Fault::of_finding(findings.find(|it| it.is_error() && it.object == Some(part.id()))?)
        };
        permission_denied::explain(part, role).or_else(checked).map(|it| it.hosted_if(part.is_hosted))
    })
}

/// Why a driver's pod on one node is not at work. `since` is when something began to wait for it.
pub fn node_trouble(world: &World, driver: &str, node: &str, since: Option<jiff::Timestamp>) -> Option<Fault> {
    let mut pods = world.node_plugins(driver).filter_map(|part| Some((part, part.pod_on(node)?)));
    match pods.next() {
        Some((part, pod)) => of_pod(world, part, pod).or_else(|| unregistered::explain_pod(world, part, pod)),
        None => unregistered::explain_node(world, driver, node, since),
    }
}

fn logs(pod: &Pod, container: &str) -> String {
    format!("{} -c {}", kubectl("logs", &pod.id()), word(container))
}
