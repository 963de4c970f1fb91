//! What each driver and sidecar version is, accepts and needs.
