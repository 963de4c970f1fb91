//! Keeps Stacks applied across a fleet, and lets a change spread only as fast as real volumes prove it.
//!
//! ```text
//! run          the leader; a task for each Stack
//! └─ fleet     Stack → revision; selects clusters; advances the pure `rollout`; stores the result
//!    └─ worker for each cluster: surveys it, runs the engine, watches for drift
//! ```
//!
//! [`client`] is the command line's side: handing a Stack over, its plan and its status.

mod archive;
pub mod client;
mod clusters;
mod error;
mod fleet;
mod install;
mod leader;
mod member;
mod metrics;
mod mirror;
mod names;
mod probes;
mod revision;
mod rollout;
mod run;
mod status;
mod worker;

pub use error::Error;
pub use install::{DEFAULT_NAMESPACE, Installation, PORT};
pub use member::{ClusterRef, State};
pub use run::{Settings, run};
pub use status::{Condition, Reason, Status};
