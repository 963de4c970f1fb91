//! No node that the pod may run on can reach its volume.

use crate::causes::prelude::*;

pub fn explain(world: &World, used: &Use) -> Option<Fault> {
    let (volume, spec) = (used.volume?, &used.pod.spec);
    let (affinity, nodes) = (volume.affinity()?, world.record.nodes.as_ref()?);
    let others: Vec<&Volume> = Use::all_of(world, used.pod).filter_map(|other| other.volume).collect();
    let near: Vec<&Node> = nodes.iter().filter(|node| volume.reaches(node)).collect();
    let wanted = near.iter().filter(|node| spec.selects(node) && others.iter().all(|it| it.reaches(node)));
    let barred: Option<Vec<_>> = wanted.map(|node| Some((node, spec.barred_by(node).next()?))).collect();
    let place = format!("volume {} can be used only where {affinity}", volume.metadata.name);

    if let Some((node, taint)) = barred?.first() {
        let message = format!("node {} holds a pod's volume, and does not take the pod", node.name());
        let fault = Fault::new("volume-node-closed", LinkKind::Volume, node.id(), message)
            .seen(place)
            .seen(format!("the node has the taint {}", taint.key))
            .help("the volume cannot move: bring the node back into service, or have the pod tolerate the taint")
            .next(kubectl("describe", &node.id()));
        return Some(fault);
    }
    let class = used.claim.and_then(|claim| world.class_of(claim)).filter(|it| it.provisions() && !it.waits_for_pod());
    let why = match near.len() {
        0 => "no node is there".to_owned(),
        _ => "the pod's selector, affinity or other volumes rule out every node there".to_owned(),
    };
    let help = match class {
        Some(_) => {
            "run the pod where the volume is; for new claims, use a class with volumeBindingMode: WaitForFirstConsumer"
        }
        None => "run the pod where the volume is, or copy the data to a volume that it can reach",
    };
    let object = class.map_or_else(|| volume.id(), Class::id);
    let fault = Fault::new("wrong-zone", LinkKind::Volume, object, "a volume is where its pod cannot run")
        .seen(place)
        .seen(why)
        .seen_if(class.map(|it| format!("class {} binds at once, before any pod is placed", it.name())))
        .help(help)
        .next("kubectl get nodes --show-labels");
    Some(fault)
}
