//! The objects along the chain of one volume.

use dunnage_manifest::Operator;
use jiff::Timestamp;

use crate::record::{Attachment, Claim, Event, InlineSource, Phase, Pod, PodVolume, Reference, Volume};
use crate::world::World;

/// How the topology keys that stand for one node end.
const NODE_KEYS: [&str; 4] = ["/hostname", "/node", "/nodename", "metadata.name"];
const MOUNT_FAILURES: [&str; 2] = ["FailedMount", "FailedMapVolume"];

/// One volume of one pod.
pub struct Use<'a> {
    pub pod: &'a Pod,
    pub source: &'a PodVolume,
    pub claim_name: Option<String>,
    pub claim: Option<&'a Claim>,
    pub volume: Option<&'a Volume>,
}

impl<'a> Use<'a> {
    pub fn all_of(world: &World<'a>, pod: &'a Pod) -> impl Iterator<Item = Self> {
        pod.spec.volumes.iter().filter(|source| source.is_storage()).map(move |source| {
            let claim_name = pod.claim_of(source);
            let claim = claim_name.as_ref().and_then(|it| world.claim(&pod.metadata.namespace, it));
            Self { pod, source, claim_name, claim, volume: claim.and_then(|it| world.volume_of(it)) }
        })
    }

    pub fn inline(&self) -> Option<&'a InlineSource> {
        self.source.csi.as_ref()
    }

    /// The CSI driver that mounts it. Without rights to volumes, the claim tells.
    pub fn driver(&self) -> Option<&'a str> {
        match (self.inline(), self.volume) {
            (Some(inline), _) => Some(&inline.driver),
            (None, Some(volume)) => volume.csi_driver(),
            (None, None) => self.claim?.metadata.annotations.provisioner.as_deref(),
        }
    }

    pub fn attachment(&self, world: &World<'a>) -> Option<&'a Attachment> {
        let mut attachments = world.attachments(self.volume?).iter().copied();
        attachments.find(|attachment| Some(&*attachment.spec.node_name) == self.pod.node())
    }

    /// The pod's latest warning about this volume, of one of these reasons.
    pub fn warning(&self, world: &World<'a>, reasons: &[&str]) -> Option<&'a Event> {
        let bound = self.claim.and_then(|claim| claim.spec.volume_name.as_ref());
        let mention = format!("volume \"{}\"", bound.unwrap_or(&self.source.name));
        world.warning(&self.pod.metadata, |event| {
            reasons.contains(&event.reason.as_str()) && event.message.contains(&mention)
        })
    }

    pub fn mount_failure(&self, world: &World<'a>) -> Option<&'a Event> {
        self.warning(world, &MOUNT_FAILURES)
    }
}

impl World<'_> {
    /// Since when a Pending claim has been needed. None while it rightly waits for its first pod.
    pub fn needed_since(&self, claim: &Claim) -> Option<Timestamp> {
        let made = claim.metadata.creation_timestamp.filter(|_| claim.status.phase == Phase::Pending)?;
        let users = self.users(claim).iter().filter(|pod| pod.is_active());
        match users.filter_map(|pod| pod.metadata.creation_timestamp).min() {
            _ if !self.waits_for_pod(claim) => Some(made),
            Some(first_pod) => Some(made.max(first_pod)),
            None => claim.metadata.annotations.selected_node.as_ref().map(|_| made),
        }
    }

    pub fn has_free_volume_for(&self, claim: &Claim) -> bool {
        let is_reserved = |to: &Reference| Claim::id_of(&to.namespace, &to.name) == claim.id();
        let is_open = |volume: &Volume| match &volume.spec.claim_ref {
            Some(to) => is_reserved(to),
            // Volumes' labels are not read; one that a selector matched would be bound at once.
            None => claim.spec.selector.is_none(),
        };
        self.available.iter().any(|volume| is_open(volume) && volume.suits(claim))
    }

    /// The node that holds a volume on its own disk, if it has left the cluster.
    pub fn lost_node_of<'v>(&self, volume: &'v Volume) -> Option<&'v str> {
        let [term] = volume.affinity()?.node_selector_terms.as_slice() else { return None };
        let names_a_node = |key: &str| NODE_KEYS.iter().any(|ending| key.ends_with(ending));
        let pin = term.requirements().find(|it| it.operator == Operator::In && names_a_node(&it.key))?;
        let [node] = pin.values.as_slice() else { return None };
        (self.lacks_node(node) && !self.has_node_with(&pin.key, node)).then_some(node)
    }

    /// Whether Kubernetes has asked a provisioner for the claim's volume.
    pub fn is_ordered(&self, claim: &Claim) -> bool {
        !self.waits_for_pod(claim) || claim.metadata.annotations.selected_node.is_some()
    }

    fn waits_for_pod(&self, claim: &Claim) -> bool {
        let unannounced = self.record.classes.is_none() && claim.metadata.annotations.provisioner.is_none();
        self.class_of(claim).map_or(unannounced, |class| class.waits_for_pod())
    }
}
