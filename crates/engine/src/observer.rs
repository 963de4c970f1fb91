//! How a run tells of its progress.

use dunnage_manifest::ObjectId;

use crate::Outcome;

#[derive(Debug)]
pub enum Event<'a> {
    /// The findings, refusals and changes are known, and nothing has been written.
    Planned(&'a Outcome),
    /// Another run holds the stack's lease.
    Blocked {
        holder: &'a str,
    },
    Writing {
        objects: usize,
    },
    Written {
        objects: usize,
    },
    Waiting {
        object: &'a ObjectId,
        reason: &'a str,
    },
    /// An object that was waited for is ready.
    Ready {
        object: &'a ObjectId,
    },
    Proving(dunnage_verify::Progress),
    Removing {
        objects: usize,
    },
    Removed {
        objects: usize,
    },
}

pub trait Observer: Send + Sync {
    fn event(&self, _event: Event<'_>) {}

    /// Whether to go ahead with a plan that replaces or removes something.
    fn confirm(&self, _plan: &Outcome) -> bool {
        true
    }
}

pub(crate) struct Silent;

impl Observer for Silent {}
