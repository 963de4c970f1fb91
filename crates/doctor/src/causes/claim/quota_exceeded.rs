//! A quota refuses the claim that a StatefulSet or a pod's ephemeral volume needs.

use crate::causes::prelude::*;

/// A controller that keeps failing tries again at least this often.
const RETRY: std::time::Duration = std::time::Duration::from_secs(20 * 60);

/// The claim does not exist, so only an event tells of it. The objects confirm that it still holds.
pub fn explain(world: &World, event: &Event) -> Option<Fault> {
    let (_, refusal) = event.message.split_once("persistentvolumeclaims \"")?;
    let (claim, refusal) = refusal.split_once("\" is forbidden: exceeded quota: ")?;
    let (name, amounts) = refusal.split_once(", ")?;
    let namespace = &event.involved_object.namespace;
    let id = ObjectId::new("", "ResourceQuota", Some(namespace), name);
    let is_it = |quota: &&Quota| quota.metadata.namespace == *namespace && quota.metadata.name == name;
    let is_lifted = world
        .record
        .quotas
        .as_ref()
        .is_some_and(|quotas| quotas.iter().find(is_it).is_none_or(|quota| has_room(quota, amounts)));
    if is_lifted || world.claim(namespace, claim).is_some() || world.is_older(event.last_seen(), RETRY) {
        return None;
    }
    let fault = Fault::new(
        "quota-exceeded",
        LinkKind::Claim,
        id.clone(),
        format!("quota `{name}` leaves no room for new claims"),
    )
    .seen(format!("claim {claim} was refused; {amounts}"))
    .help("raise the quota, ask for less, or delete claims that nothing needs")
    .next(kubectl("describe", &id));
    Some(fault)
}

/// `amounts` starts as `requested: a=1,b=2Gi, used: …`.
fn has_room(quota: &Quota, amounts: &str) -> bool {
    let amount = |text: Option<&str>| text.and_then(dunnage_manifest::quantity::parse);
    let requested = amounts.split(' ').nth(1).unwrap_or_default();
    requested.split(',').filter_map(|pair| pair.split_once('=')).all(|(resource, wanted)| {
        let [hard, used] =
            [&quota.status.hard, &quota.status.used].map(|it| amount(it.get(resource).map(String::as_str)));
        hard.is_none_or(|hard| used.unwrap_or_default() + amount(Some(wanted)).unwrap_or_default() <= hard)
    })
}
