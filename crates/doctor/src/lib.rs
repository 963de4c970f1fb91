//! What was read from a cluster to a diagnosis.
