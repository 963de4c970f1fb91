//! The built-in driver on two nodes, seen through kubectl.
#![cfg(any(feature = "sandbox", clippy))]

mod claims;
mod policy;
mod reclaim;
mod restarts;
mod snapshots;
mod storage;
mod volumes;
