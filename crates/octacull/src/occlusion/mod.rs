//! Occlusion: a software depth buffer, and the walks that test boxes against it.
//!
//! ```text
//! occluder -> transform -> clip -> setup -> raster -> canvas of blocks
//!                                                       ^
//! tree -> walk -> opener -> footprint --- uncovered? ---+
//! ```
//!
//! Depth is kept as **nearness**, which is linear across the screen and grows toward the viewer:
//! `1 / distance` in perspective, `-distance` otherwise. Pixel centres lie at whole coordinates, and
//! rows run downward. Vectors have one width on every level, and nothing is fused or approximated, so
//! all levels give the same bits.

mod aim;
mod block;
mod buffer;
mod canvas;
mod clip;
mod error;
mod footprint;
mod occluder;
mod opener;
mod projection;
mod queue;
mod raster;
mod setup;
mod transform;
mod walk;

pub use buffer::OcclusionBuffer;
pub use error::OcclusionError;
pub use occluder::Occluder;
pub(crate) use queue::Queue;
