//! Reads the maps of Quake 3 and its descendants: IBSP 46 and 47, RBSP 1 and FBSP 1.
//!
//! ```no_run
//! use bsp_format::{Map, MeshOptions};
//!
//! let bytes = std::fs::read("oa_dm1.bsp")?;
//! let map = Map::parse(&bytes)?;
//!
//! let meshes = map.meshes(MeshOptions::new().counter_clockwise(true))?;
//! for buffer in &meshes[0].buffers {
//!     let texture = map.textures()[buffer.texture as usize].name();
//!     println!("{texture:?}: {} triangles", buffer.indices.len() / 3);
//! }
//! for spawn in map.entities().spawn_points() {
//!     println!("{} faces may be seen", map.pvs_at(spawn.eye()).faces().len());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - [`Map`] has every lump, checked once at load, under [`Limits`]. No file makes a call panic.
//! - [`Map::meshes`] turns faces into buffers to upload, and [`Map::face_bounds`] into boxes to cull.
//! - [`Map::pvs_at`] says what may be seen from a point.
//! - [`Shaders`] says which image a texture shows, and whether it hides what is behind it.
//! - `Archive`, of the default feature `archive`, finds maps, images and scripts in a pk3 or a
//!   game folder.
//!
//! Names and entity text are returned as the file has them, control codes included: escape them
//! before you print them, as `{:?}` does. Error messages have done so already.

#![forbid(unsafe_code)]

#[cfg(target_endian = "big")]
compile_error!("bsp-format reads little-endian records in place");

#[cfg(feature = "archive")]
mod archive;
mod bounds;
mod check;
mod entities;
mod error;
mod face;
mod header;
mod lightmap;
mod limits;
mod map;
mod mesh;
mod parse;
mod path;
mod pvs;
mod raven;
mod records;
mod shader;
mod texture;
mod tokens;
mod tree;
mod vis;

#[cfg(feature = "archive")]
pub use archive::{Archive, ArchiveError};
pub use bounds::Bounds;
pub use entities::{Entities, Entity, SpawnPoint};
pub use error::{Error, ErrorKind};
pub use face::{Face, FaceKind};
pub use header::{Format, Lump};
pub use lightmap::{Lightmap, LightmapId, brighten};
pub use limits::Limits;
pub use map::Map;
pub use mesh::{FaceTriangles, Mesh, MeshBuffer, MeshOptions};
pub use pvs::Pvs;
pub use raven::{FaceStyles, GridStyles, RavenLumps, VertexStyles};
pub use records::{
    Brush, BrushSide, Child, GridLight, Leaf, Link, Model, Node, OptionalIndex, Plane, Span, Vertex,
};
pub use shader::{AlphaTest, BlendFunc, ScriptError, Shader, Shaders};
pub use texture::{Effect, Texture};
pub use vis::Vis;

#[cfg(all(doctest, feature = "archive"))]
#[doc = include_str!("../README.md")]
struct Readme;
