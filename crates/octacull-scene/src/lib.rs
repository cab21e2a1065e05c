#![doc = include_str!("../README.md")]

mod affine;
mod graph;
#[cfg(feature = "bsp")]
mod level;
mod mesh;
mod queue;

pub use graph::*;
#[cfg(feature = "bsp")]
pub use level::*;
pub use mesh::*;
pub use queue::*;
