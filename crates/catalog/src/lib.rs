//! What each driver and sidecar version is, accepts and needs.
//!
//! All of it is data, under `data/`, parsed on first use. [`program`] knows single containers, whoever
//! deployed them; the checker and the generator both read it.

mod data;
mod image;
pub mod program;
mod scalar;
mod version;

pub use image::ImageRef;
pub use program::{Capability, Identified, Program, Release, Role, identify};
pub use scalar::Scalar;
pub use version::{InvalidVersion, Version, VersionRange};
