//! The one sequence from Stack to diagnosis.

pub mod fetch;
