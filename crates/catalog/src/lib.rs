//! What each driver and sidecar version is, accepts and needs.
//!
//! All of it is data, under `data/`, parsed on first use. [`program`] knows single containers, whoever
//! deployed them; the checker and the generator both read it. [`driver`] describes whole installs.

mod data;
pub mod driver;
pub mod iam;
mod image;
pub mod program;
mod version;

pub use driver::Driver;
pub use image::ImageRef;
pub use program::{Capability, Identified, Program, Release, Role, identify};
pub use version::{InvalidVersion, Version, VersionRange};
