// The README has an example of a level.
#![cfg_attr(feature = "bsp", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "bsp"), doc = "From visible ids to draw calls.")]
#![forbid(unsafe_code)]

mod affine;
mod graph;
#[cfg(feature = "bsp")]
mod level;
mod mesh;
mod queue;

#[cfg(feature = "bsp")]
pub use bsp_format;
pub use octacull;

pub use graph::{
    FoundObjects, GraphCuller, GraphError, NodeId, Object, ObjectHit, ObjectId, OccluderShape,
    SceneGraph, Snapshot,
};
#[cfg(feature = "bsp")]
pub use level::{Eye, Level, LevelBuffer, LevelCuller, LevelDraws, LevelError, Stage, Tally};
pub use mesh::{
    BufferDraws, DrawIndexed, Draws, IndexLists, MeshCuller, MeshError, Opacity, PlacedMesh,
    StaticMesh,
};
pub use queue::{Batch, Blend, DrawState, RenderQueue, Viewpoint};
