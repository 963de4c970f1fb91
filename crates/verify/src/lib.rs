//! Proofs with real volumes.
