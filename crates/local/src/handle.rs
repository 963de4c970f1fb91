//! The names of volumes, snapshots and nodes.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::options::is_label;

/// The name of a volume or snapshot on its node. It is always safe as one component of a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Id(String);

impl Id {
    /// The id for a name that a caller chose: the name itself where it is plain, else its hash.
    pub fn for_name(name: &str) -> Self {
        Self::parse(name).unwrap_or_else(|| Self(format!("named-{}", digest(name, 20))))
    }

    pub fn parse(text: &str) -> Option<Self> {
        is_label(text).then(|| Self(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not the name of a volume or snapshot")
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A node's name as a label's value, which is shorter than a name may be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeKey(String);

impl NodeKey {
    /// The admission policy knows that a long name keeps its first 47 characters.
    pub fn of(node: &str) -> Self {
        match node.get(..47) {
            Some(stem) if node.len() > 63 => Self(format!("{stem}{}", digest(node, 8))),
            _ => Self(node.into()),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// What Kubernetes calls a volume or snapshot: `ID@NODE`, so that its node is known with no look-up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handle {
    pub id: Id,
    pub node: NodeKey,
}

impl Handle {
    pub fn new(id: &Id, node: &NodeKey) -> Self {
        Self { id: id.clone(), node: node.clone() }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (id, node) = text.split_once('@')?;
        Some(Self { id: Id::parse(id)?, node: NodeKey::of(node) })
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}@{}", self.id, self.node.0)
    }
}

/// The first `bytes` bytes of the hash of `text`, in hex.
pub fn digest(text: &str, bytes: usize) -> String {
    hex::encode(&Sha256::digest(text)[..bytes])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leaves_the_pool() {
        for name in ["", ".", "..", "../../etc", "a/b", "/", "a\0", "a@b", &"x".repeat(128)] {
            assert_eq!(Id::parse(name), None);
            assert_eq!(Handle::parse(&format!("{name}@node")).filter(|handle| handle.id.0 == name), None);
            assert!(is_label(Id::for_name(name).as_str()));
        }
    }

    #[test]
    fn the_longest_handle_fits_csi_and_its_node_a_label() {
        let [one, two] = ["a", "b"].map(|end| NodeKey::of(&format!("{}{end}", "n".repeat(252))));
        assert_ne!(one, two);
        assert_eq!(one.as_str().len(), 63);
        let handle = Handle::new(&Id::for_name(&"v".repeat(63)), &one);
        assert!(handle.to_string().len() <= 128);
        assert_eq!(Handle::parse(&handle.to_string()), Some(handle));
    }
}
