//! One cause to a file, in a folder for the symptom that it explains.
//!
//! Each folder's `mod.rs` holds its causes in the order that they are tried: what objects show comes
//! before what events say, and "stuck for no reason that shows" comes last.

mod claim;
mod cluster;
mod complaint;
mod driver;
mod pod;
mod snapshot;

pub use claim::{of_claim, of_event};
pub use cluster::{of_attachment, of_classes, of_node, of_volume};
pub use driver::of_part;
pub use pod::of_use;
pub use snapshot::of_snapshot;

/// What nearly every cause needs.
mod prelude {
    pub use dunnage_catalog::Role;
    pub use dunnage_manifest::ObjectId;
    pub use itertools::Itertools;

    pub use crate::LinkKind;
    pub use crate::fault::{Fault, kubectl, word};
    pub use crate::part::Part;
    pub use crate::path::Use;
    pub use crate::record::*;
    pub use crate::world::World;

    /// Something has waited too long, and nothing says why.
    pub fn stuck(link: LinkKind, object: ObjectId, message: impl std::fmt::Display, symptom: &ObjectId) -> Fault {
        Fault::new("stuck", link, object, message).warning().suspected().next(kubectl("describe", symptom))
    }
}
