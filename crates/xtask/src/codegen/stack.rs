//! The Stack's schema and reference.

use super::Generator;

pub const GENERATORS: &[Generator] = &[];
