//! The `graph` benchmark.

fn main() {}
