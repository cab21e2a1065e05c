//! The `edits` benchmark.

fn main() {}
