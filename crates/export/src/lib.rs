//! Objects to another tool's files.
