#![doc = include_str!("../README.md")]

mod box_list;
mod culler;
mod kernel;
mod occlusion;
mod simd_level;
mod view;
mod visible;

pub use box_list::BoxList;
pub use culler::{Cullable, Culler};
pub use linear_octree::{Aabb, Error as IndexError, Octree};
pub use occlusion::*;
pub use simd_level::{SimdError, SimdLevel};
pub use view::{Camera, Depth, View, ViewError};
pub use visible::Visible;
