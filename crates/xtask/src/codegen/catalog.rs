//! The driver reference.

use super::Generator;

pub const GENERATORS: &[Generator] = &[];
