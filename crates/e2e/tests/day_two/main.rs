//! Upgrading, pruning, adopting, rolling back and uninstalling, against a control plane with no nodes.
#![cfg(any(feature = "sandbox", clippy))]

mod adoption;
mod bad_input;
mod data;
mod fixture;
mod limits;
mod manifests;
mod order;
mod record;
mod upgrades;
