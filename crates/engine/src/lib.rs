//! The one sequence from Stack to diagnosis.
