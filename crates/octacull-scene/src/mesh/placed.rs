//! A mesh under a model transform. The view goes to the mesh, so nothing in the mesh has to move.

use std::borrow::Cow;

use glam::{DMat4, DVec4, Mat4, Vec3};
use octacull::{Aabb, View};

use super::{MeshError, StaticMesh};
use crate::affine::affine;

/// Above what f64 loses in taking a plane through a matrix, as a share of the terms summed.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// A mesh and where it stands in the world: see [`StaticMesh::placed`].
///
/// A plain `&StaticMesh` converts to one that stands where its positions say.
#[derive(Clone, Copy, Debug)]
pub struct PlacedMesh<'a> {
    pub(crate) mesh: &'a StaticMesh,
    pub(crate) transform: Option<Mat4>,
}

impl StaticMesh {
    /// The mesh under a column-major model transform, which may scale, shear or mirror.
    ///
    /// This builds nothing, so a mesh can move every frame, or stand in many places at once.
    ///
    /// # Errors
    /// The transform is not finite, or its last row is off (0, 0, 0, 1) by more than 10<sup>-4</sup>.
    /// One that is nearer, as an inverse's is, counts as exact.
    pub fn placed(&self, transform: [f32; 16]) -> Result<PlacedMesh<'_>, MeshError> {
        let transform = affine(transform).ok_or(MeshError::BadTransform)?;
        Ok(PlacedMesh {
            mesh: self,
            transform: Some(transform).filter(|&it| it != Mat4::IDENTITY),
        })
    }
}

impl<'a> From<&'a StaticMesh> for PlacedMesh<'a> {
    fn from(mesh: &'a StaticMesh) -> Self {
        let transform = None;
        Self { mesh, transform }
    }
}

impl PlacedMesh<'_> {
    /// A view's volume in the mesh's own space. Its filters are meant for objects, and would leave
    /// holes in a mesh.
    #[inline]
    pub(crate) fn local<'v>(&self, view: &'v View) -> Cow<'v, View> {
        match self.transform {
            None if !view.has_filters() => Cow::Borrowed(view),
            None => Cow::Owned(view.without_filters()),
            Some(_) => Cow::Owned(self.local_volume(view.planes().iter().copied())),
        }
    }

    /// A box of the world as a volume in the mesh's own space, unless it is no box.
    pub(crate) fn local_box(&self, aabb: &Aabb) -> Option<View> {
        let (min, max) = (Vec3::from(aabb.min()), Vec3::from(aabb.max()));
        let sides = (0..3).flat_map(|axis| {
            let side = |sign: f64, bound: f32| {
                // No plane lies at infinity, and no point of any mesh as far out as this.
                let bound = f64::from(bound).clamp(-1e100, 1e100);
                ((DVec4::AXES[axis] - DVec4::W * bound) * sign).to_array()
            };
            [side(1.0, min[axis]), side(-1.0, max[axis])]
        });
        min.cmple(max).all().then(|| self.local_volume(sides))
    }

    fn local_volume(&self, planes: impl Iterator<Item = [f64; 4]>) -> View {
        let to_local = self.transform.unwrap_or_default().as_dmat4().transpose();
        let reach = self.mesh.bounds().map_or(Vec3::ZERO, |bounds| {
            let (min, max) = (Vec3::from(bounds.min()), Vec3::from(bounds.max()));
            min.abs().max(max.abs())
        });
        let reach = reach.extend(1.0).as_dvec4();
        let planes = planes.map(|plane| carry(plane.into(), &to_local, reach).to_array());
        View::from_planes(planes).expect("they are finite, and no more than a view holds")
    }
}

/// Takes a plane through a matrix, and moves it out by all that rounding can do within `reach`.
///
/// The culler's own slack is a share of the new normal, whose terms may have cancelled.
fn carry(plane: DVec4, matrix: &DMat4, reach: DVec4) -> DVec4 {
    // With no element above 1, no product overflows.
    let plane = plane / plane.abs().max_element().max(f64::MIN_POSITIVE);
    let slack = ROUNDING * (matrix.abs() * plane.abs()).dot(reach);
    *matrix * plane + DVec4::W * slack
}
