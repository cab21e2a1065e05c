//! Why a level, or a change to one, is refused.

use crate::MeshError;

/// Why a level cannot be built, or a change to it is refused. The level is then as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LevelError {
    /// The map's meshes would pass its limits.
    #[error(transparent)]
    Map(#[from] bsp_format::Error),
    /// A transform or a box is bad, or the map is too large for a mesh.
    #[error(transparent)]
    Mesh(#[from] MeshError),
    /// The number is that of the world, which is 0, or of no model.
    #[error("there is no submodel {model}: the map has {submodels}, numbered from 1")]
    #[non_exhaustive]
    NoSuchSubmodel {
        /// The number that was given.
        model: u32,
        /// How many submodels there are.
        submodels: usize,
    },
    /// The number is that of no face.
    #[error("there is no face {face}: the map has {faces}, numbered from 0")]
    #[non_exhaustive]
    NoSuchFace {
        /// The number that was given.
        face: u32,
        /// How many faces there are.
        faces: usize,
    },
}
