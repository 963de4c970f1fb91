//! The built-in driver's protocol code.

use super::Generator;

pub const GENERATORS: &[Generator] = &[];
