//! The walks and the tests that they apply, written once and compiled for every SIMD level.
//!
//! | walk | order | tests |
//! |---|---|---|
//! | [`gather`] | breadth first, a batch at a time | [`box_test`], [`sphere_test`] |
//! | [`trace`] | depth first, near before far | [`ray_test`] |
//! | [`join`] | the tree against itself | [`box_test`] |
//!
//! Each test has three forms. Those on nodes and on sketches bound their own rounding, and rule
//! only where the third, on the caller's box, must agree. So an answer does not depend on how the
//! tree was cut.
//!
//! A function that is generic over `Simd` must be `#[inline(always)]`, or else enter
//! `Simd::vectorize` as the recursive ones do: otherwise it is built without the level's instructions.

mod batch;
mod box_test;
mod gather;
mod join;
mod ray_test;
mod scope;
mod shape;
mod sphere_test;
mod steps;
mod trace;

pub(super) use batch::Sink;
pub(super) use gather::gather;
#[cfg(feature = "rayon")]
pub(super) use join::split;
pub(super) use join::{Task, join};
pub(super) use ray_test::Line;
pub(super) use scope::Scope;
pub(super) use sphere_test::Sphere;
pub(super) use trace::{HitSink, trace};
