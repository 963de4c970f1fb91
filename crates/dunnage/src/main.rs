//! Working storage for Kubernetes clusters.

fn main() {}
