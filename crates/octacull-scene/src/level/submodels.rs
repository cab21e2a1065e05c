//! What the game changes: where submodels stand, whether they show, and which doors are open.

use std::ops::Range;

use glam::{DVec3, Mat4, Vec3};
use octacull::Aabb;

use super::{Level, LevelError};
use crate::affine::affine;
use crate::{MeshError, StaticMesh};

/// The most submodels that are looked up in the map's tree, which can cost each a walk of all of
/// it. The game has no more entities than this.
pub(super) const MOST_SUBMODELS: usize = 1024;

/// The world, or a submodel.
#[derive(Clone)]
pub(super) struct Model {
    pub(super) clusters: Range<u32>,
    /// From its vertices to where it stands now.
    pub(super) transform: Mat4,
    pub(super) is_visible: bool,
    /// Around its vertices, if it has any triangles.
    at_rest: Option<Aabb>,
}

impl Model {
    pub(super) fn new(mesh: &StaticMesh, clusters: Range<u32>) -> Self {
        let boxes = clusters.clone().map(|it| mesh.clusters.bounds[it as usize]);
        Self {
            at_rest: boxes.reduce(|a, b| a.union(&b)),
            clusters,
            transform: Mat4::IDENTITY,
            is_visible: true,
        }
    }

    /// Where it stands now.
    pub(super) fn bounds(&self) -> Option<Aabb> {
        Some(self.at_rest?.transformed(self.transform.to_cols_array()))
    }

    /// Where it stands now, with a unit to spare, as the game has it: a flat model on a wall must
    /// reach the room in front.
    pub(super) fn reach(&self) -> Option<Aabb> {
        let bounds = self.bounds()?;
        let (min, max) = (Vec3::from(bounds.min()), Vec3::from(bounds.max()));
        Some(Aabb::new(min - 1.0, max + 1.0))
    }

    /// A point of the world among its vertices. None if it is mirrored, when the renderer decides
    /// which side is the front, or squashed so flat that the inverse is not to be trusted.
    pub(super) fn to_local(&self, point: Vec3) -> Option<DVec3> {
        if self.transform == Mat4::IDENTITY {
            return Some(point.as_dvec3());
        }
        let matrix = self.transform.as_dmat4();
        let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let unsheared: f64 = axes.iter().map(|axis| axis.length()).product();
        (matrix.determinant() > 1e-3 * unsheared)
            .then(|| matrix.inverse().transform_point3(point.as_dvec3()))
    }
}

impl Level {
    /// The column-major transform to draw a model's buffers with, if there is such a model. The
    /// world's is always the identity, and a submodel's is until it is set.
    #[must_use]
    pub fn transform(&self, model: u32) -> Option<[f32; 16]> {
        let model = self.models.get(model as usize)?;
        Some(model.transform.to_cols_array())
    }

    /// Moves a submodel, by a column-major transform from where the map puts it.
    ///
    /// # Errors
    /// There is no such submodel, or the transform is not finite and affine.
    pub fn set_transform(&mut self, model: u32, transform: [f32; 16]) -> Result<(), LevelError> {
        let model = submodel(&mut self.models, model)?;
        let matrix = affine(transform).ok_or(MeshError::BadTransform)?;
        if model.transform != matrix {
            model.transform = matrix;
            let StaticMesh { tree, clusters, .. } = &mut self.mesh;
            let moved = model.clusters.clone().map(|cluster| {
                let at_rest = clusters.bounds[cluster as usize];
                (cluster, at_rest.transformed(transform))
            });
            tree.update(moved)
                .expect("a finite transform keeps boxes valid");
        }
        Ok(())
    }

    /// Whether culls return a model, if there is such a model. They do until it is set.
    #[must_use]
    pub fn is_visible(&self, model: u32) -> Option<bool> {
        Some(self.models.get(model as usize)?.is_visible)
    }

    /// Shows or hides a submodel. That neither opens nor shuts a door.
    ///
    /// # Errors
    /// There is no such submodel.
    pub fn set_visible(&mut self, model: u32, is_visible: bool) -> Result<(), LevelError> {
        submodel(&mut self.models, model)?.is_visible = is_visible;
        Ok(())
    }

    /// Says whether one can see past a door. Call it when the door starts to open, and when it has
    /// fully shut. An area is hidden once every way to it is shut, both halves of a double door too.
    ///
    /// For a submodel that is not among the [`doors`](Self::doors), it does nothing.
    ///
    /// # Errors
    /// There is no such submodel.
    pub fn set_door_open(&mut self, model: u32, is_open: bool) -> Result<(), LevelError> {
        submodel(&mut self.models, model)?;
        self.areas.set_open(model, is_open);
        Ok(())
    }

    /// Each `func_door` or `func_door_rotating` that touches exactly two areas: its model, and those.
    pub fn doors(&self) -> impl ExactSizeIterator<Item = (u32, [u32; 2])> + Clone {
        let doors = self.areas.doors().iter();
        doors.map(|door| (door.model, door.areas))
    }
}

fn submodel(models: &mut [Model], model: u32) -> Result<&mut Model, LevelError> {
    let submodels = models.len() - 1;
    let found = models.get_mut(model as usize).filter(|_| model != 0);
    found.ok_or(LevelError::NoSuchSubmodel { model, submodels })
}
