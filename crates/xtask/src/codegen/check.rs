//! The rule reference and the checker's schemas.

use super::Generator;

pub const GENERATORS: &[Generator] = &[];
