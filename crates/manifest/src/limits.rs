//! The largest input that Dunnage reads. Each limit is far above what real manifests need.

/// Bytes in one file, standard input or built kustomization.
pub const FILE_BYTES: usize = 64 << 20;

/// Mappings and lists inside one another.
pub const DEPTH: usize = 128;

/// Bytes of memory that anchors and aliases may copy in one file.
pub const ALIAS_BYTES: usize = 32 << 20;

/// `${…}` expressions inside one another.
pub const VARIABLE_DEPTH: usize = 16;

/// Bytes that filled variables may add to one file.
pub const VARIABLE_BYTES: usize = 32 << 20;
