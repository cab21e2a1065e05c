//! The `meshes` benchmark.

fn main() {}
