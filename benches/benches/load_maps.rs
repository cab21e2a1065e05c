//! Loading maps.
fn main() {}
