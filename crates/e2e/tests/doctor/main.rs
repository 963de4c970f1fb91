//! `doctor`: each test stages a fault on real Kubernetes, and the first finding must name its cause.
#![cfg(any(feature = "sandbox", clippy))]

mod claims;
mod cluster_wide;
mod drivers;
mod healthy;
#[path = "../verify/mock/plugin.rs"]
mod plugin;
mod pods;
mod reading;
#[path = "../verify/setup.rs"]
mod setup;
mod stage;
