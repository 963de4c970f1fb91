//! Init and side containers.
