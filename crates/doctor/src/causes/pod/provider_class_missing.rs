//! The pod names a SecretProviderClass that is not in its namespace.

use crate::causes::prelude::*;

pub fn explain(world: &World, used: &Use) -> Option<Fault> {
    let inline = used.inline().filter(|inline| inline.driver == SECRETS_STORE)?;
    let (name, namespace) = (inline.volume_attributes.secret_provider_class.as_ref()?, &used.pod.metadata.namespace);
    let namesakes = seen(&world.record.secret_provider_classes).iter().filter(|it| it.metadata.name == *name);
    let homes: Vec<&String> = namesakes.map(|class| &class.metadata.namespace).collect();
    let is_missing = match world.record.secret_provider_classes {
        Some(_) => !homes.contains(&namespace) && !world.is_unregistered(SECRETS_STORE, used.pod.node()?),
        None => used.mount_failure(world)?.message.contains("failed to get secretproviderclass"),
    };
    let id = ObjectId::new("secrets-store.csi.x-k8s.io", "SecretProviderClass", Some(namespace), name);
    let fault = Fault::new(
        "provider-class-missing",
        LinkKind::Pod,
        id,
        format!("there is no SecretProviderClass `{name}` in namespace {namespace}"),
    )
    .seen(format!("{} names it in its volume `{}`", used.pod.id(), used.source.name))
    .seen_if(homes.first().map(|home| format!("namespace {home} has one of that name")))
    .help("create it in the pod's own namespace")
    .next("kubectl get secretproviderclasses -A");
    is_missing.then_some(fault)
}
