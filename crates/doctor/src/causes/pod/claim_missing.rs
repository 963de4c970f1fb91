//! The pod names a claim that does not exist.

use crate::causes::prelude::*;

pub fn explain(world: &World, used: &Use) -> Option<Fault> {
    let (pod, name) = (used.pod, used.claim_name.as_ref()?);
    if used.claim.is_some() || world.record.claims.is_none() || !world.has_lasted(pod.metadata.creation_timestamp) {
        return None;
    }
    let refusal = world.warning(&pod.metadata, |event| event.reason == "FailedBinding");
    if let Some(fault) = refusal.and_then(|event| crate::causes::of_event(world, event)) {
        return Some(fault);
    }
    let namespace = &pod.metadata.namespace;
    let fault = Fault::new(
        "claim-missing",
        LinkKind::Claim,
        Claim::id_of(namespace, name),
        format!("there is no claim `{name}` in namespace {namespace}"),
    )
    .seen(format!("{} names it in its volume `{}`", pod.id(), used.source.name))
    .seen_if(refusal.map(|event| &event.message))
    .help("create the claim in the pod's namespace, or correct claimName")
    .next(format!("kubectl get pvc -n {}", word(namespace)));
    Some(fault)
}
