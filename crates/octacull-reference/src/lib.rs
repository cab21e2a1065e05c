//! Slow, obvious judges for octacull, and seeded scenes to try them on.
//!
//! - [`oracle`] tests every box against every plane, and has the last word.
//! - [`naive`] is a pointer octree in Irrlicht's manner.
//! - [`ogre`] is a loose octree in Ogre's, with edits and spatial queries.
//! - [`ogre_scene`] is Ogre's scene graph and render queue, and [`irrlicht`] Irrlicht's triangle octree.
//! - [`frame`] judges filters, lights and shadows, [`spatial`] the queries, and [`raycast`] occlusion.
//!
//! The judges take plain arrays, compute in `f64` and share no code with the engine, so a mistake
//! in it is not repeated here.
//!
//! ```
//! use octacull_reference::{oracle, scenes};
//!
//! let scene = scenes::city(1000, 7);
//! let planes = scene.cameras[0].planes();
//! let ids = oracle::visible(&scene.boxes, &planes);
//! assert_eq!(oracle::check(&scene.boxes, &planes, &ids), Ok(()));
//! ```

mod bounds;
mod camera;
mod plane;
mod query;

pub mod allocations;
pub mod frame;
pub mod irrlicht;
pub mod naive;
pub mod ogre;
pub mod ogre_scene;
pub mod oracle;
pub mod raycast;
pub mod scenes;
pub mod spatial;

pub use bounds::Bounds;
pub use camera::{Camera, DepthOrder, DepthRange, Lens, planes_of_matrix};
pub use plane::Plane;
