//! The built-in driver on its own, called as the kubelet calls it, on disks that tests can fill and cut off.
#![cfg(any(feature = "sandbox", clippy))]

mod copies;
mod crashes;
mod csi;
mod disk;
mod guards;
mod host;
mod space;
mod volume;
mod volumes;
