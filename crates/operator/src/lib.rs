//! Keeps stacks applied across a fleet.
