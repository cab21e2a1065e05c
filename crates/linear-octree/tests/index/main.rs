//! Builds and edits.

mod build;
mod cases;
mod churn;
mod machine;
mod model;
mod patches;
mod queries;
mod support;
#[cfg(all(feature = "rayon", not(target_family = "wasm")))]
mod threads;

#[global_allocator]
static ALLOCATOR: octacull_reference::allocations::Counting =
    octacull_reference::allocations::Counting;
