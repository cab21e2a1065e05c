//! The cullers that are compared. Each writes the visible ids into a buffer that it reuses.

mod floor;
mod ours;
mod parry;
mod scalar;

pub use floor::Floor;
pub use ours::Ours;
pub use parry::{Parry, Strategy};
pub use scalar::ScalarLoop;

/// A culler that has been given a scene and its cameras.
///
/// Each owns its copy of the scene, so that none warms the cache for another.
pub trait Contender {
    /// The ids that one of the scene's cameras sees.
    fn cull(&mut self, camera: usize) -> &[u32];
}
