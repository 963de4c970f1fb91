//! Keyed hashes. A plain hash of a weak Secret would let anyone who can read it guess the value.

use dunnage_manifest::{Node, Object, Value};
use hmac::{Hmac, KeyInit, Mac};
use itertools::Itertools;
use sha2::Sha256;

use super::Content;
use crate::plan::managers;

type Hasher = Hmac<Sha256>;

const HASH_BYTES: usize = 10;

#[derive(Clone)]
pub(crate) struct SealKey {
    pub bytes: [u8; 64],
    /// It is not in the cluster yet.
    pub is_new: bool,
}

impl SealKey {
    pub fn generate() -> Result<Self, getrandom::Error> {
        let mut bytes = [0; 64];
        getrandom::fill(&mut bytes)?;
        Ok(Self { bytes, is_new: true })
    }

    /// Stays the same for as long as applying `desired` again would change nothing.
    ///
    /// Whoever changes or removes a field takes it out of our entry in `managedFields`, so that entry
    /// shows any drift without a dry run, and without knowing the server's defaults.
    pub fn seal(&self, desired: &Object, live: &Object) -> Option<String> {
        Some(self.hash([&**desired, &live["metadata"]["uid"], managers::ours(live)?]))
    }

    pub fn digest(&self, content: &Content) -> String {
        let mut hasher = self.hasher();
        feed_text(&mut hasher, &format!("{} {:?}", content.proof_image, content.pull_secrets));
        for addon in &content.addons {
            let outline = (&addon.name, &addon.kind, &addon.depends_on, &addon.removals);
            feed_text(&mut hasher, &serde_json::json!(outline).to_string());
            for placed in &addon.objects {
                let place = (placed.side, placed.create_only, &placed.run_level);
                feed_text(&mut hasher, &serde_json::json!(place).to_string());
                feed(&mut hasher, &placed.object);
            }
        }
        finish(hasher)
    }

    /// The order of a mapping's keys makes no difference.
    pub fn hash<'a>(&self, nodes: impl IntoIterator<Item = &'a Node>) -> String {
        let mut hasher = self.hasher();
        nodes.into_iter().for_each(|node| feed(&mut hasher, node));
        finish(hasher)
    }

    fn hasher(&self) -> Hasher {
        Hasher::new(&self.bytes.into())
    }
}

fn finish(hasher: Hasher) -> String {
    hex::encode(&hasher.finalize().into_bytes()[..HASH_BYTES])
}

fn feed(hasher: &mut Hasher, node: &Node) {
    match &node.value {
        Value::String(text) => feed_text(hasher, text),
        Value::List(items) => {
            hasher.update(b"[");
            items.iter().for_each(|item| feed(hasher, item));
            hasher.update(b"]");
        }
        Value::Map(entries) => {
            hasher.update(b"{");
            for entry in entries.iter().sorted_by_key(|entry| &entry.key) {
                feed_text(hasher, &entry.key);
                feed(hasher, &entry.value);
            }
            hasher.update(b"}");
        }
        _ => hasher.update(format!("({})", node.to_json()).as_bytes()),
    }
}

fn feed_text(hasher: &mut Hasher, text: &str) {
    hasher.update(b"\"");
    hasher.update(&(text.len() as u64).to_le_bytes());
    hasher.update(text.as_bytes());
}
