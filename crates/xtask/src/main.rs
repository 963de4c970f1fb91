//! Sandbox, tests, benchmarks, image and generated files.

fn main() {}
