//! The Stack, and how its add-ons become objects.
//!
//! A [`Stack`] is the document as written. [`Stack::resolve`] fills its variables for one cluster, and
//! [`Resolved::render`] turns catalog drivers, manifests and payloads into objects.

mod adapt;
mod document;
pub mod generator;
mod inputs;
mod omit;
mod order;
mod paths;
pub mod payload;
mod render;
mod rendered;
pub mod spec;
pub mod starter;
mod validate;

pub use adapt::images::PROOF_IMAGE;
pub use adapt::reload::{configuration_inputs, restarts_on_change};
pub use document::{API_VERSION, Resolved, Stack};
pub use inputs::{Files, Inputs};
pub use paths::{DEFAULT_FILE, Given, read_input, read_paths};
pub use render::Context;
pub use rendered::{AddonKind, Placed, Removal, Rendered, RenderedAddon, RunLevel, Side};
