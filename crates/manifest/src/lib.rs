//! YAML to objects with source positions; variables.
