//! The `occlusion` benchmark.

fn main() {}
