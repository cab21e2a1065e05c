//! What is seen: a convex volume, as planes.

mod camera;
mod matrix;
mod plane;

use std::fmt;

use glam::DVec4;
use linear_octree::Aabb;

pub use camera::Camera;
pub use matrix::Depth;
pub(crate) use plane::{Plane, PlaneSet};

/// One vector of planes. Spare ones exclude nothing.
const MAX_PLANES: usize = 8;
const FRUSTUM_PLANES: usize = 6;

/// The volume that a camera sees, ready to cull against. Making one allocates nothing.
#[derive(Clone)]
pub struct View {
    exact: [DVec4; MAX_PLANES],
    rounded: [Plane; MAX_PLANES],
    /// `rounded` transposed: three rows of normals and one of thresholds.
    columns: [[f32; MAX_PLANES]; 4],
    len: usize,
}

/// Why a matrix or a camera describes no volume.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ViewError {
    /// A number is NaN or infinite. Only the near and far distances may be infinite.
    #[error("the {what} is NaN or infinite")]
    #[non_exhaustive]
    NotFinite {
        /// The parameter's name, for people to read.
        what: &'static str,
    },
    /// A parameter that must be above zero is not.
    #[error("the {what} must be above zero")]
    #[non_exhaustive]
    NotPositive {
        /// The parameter's name, for people to read.
        what: &'static str,
    },
    /// The field of view is not between 0 and π.
    #[error("the field of view must be between 0 and 180 degrees (pi radians)")]
    FieldOfView,
    /// The near distance is at or beyond the far distance.
    #[error("the near distance must be less than the far distance")]
    NearBeyondFar,
    /// A perspective camera's near distance is negative.
    #[error("the near distance of a perspective camera must not be negative")]
    NearBehindEye,
    /// The forward direction is zero.
    #[error("the forward direction is zero")]
    ZeroForward,
    /// The up direction is zero, or parallel to forward.
    #[error("the up direction is zero or lies along the forward direction")]
    UpAlongForward,
    /// The matrix has no inverse, to the precision of f64.
    #[error("the matrix is singular")]
    SingularMatrix,
}

impl View {
    /// The points `p` with `n . p + d >= 0` for every `(n, d)` given.
    fn from_planes(planes: impl IntoIterator<Item = DVec4>) -> Self {
        let (mut exact, mut len) = ([DVec4::W; MAX_PLANES], 0);
        // An infinite projection has a plane at infinity, or one with no normal.
        for plane in planes
            .into_iter()
            .filter(|plane| !plane::excludes_nothing(*plane))
        {
            exact[len] = plane;
            len += 1;
        }
        assert!(len <= FRUSTUM_PLANES, "the flat scan tests no more");
        // A node's free slots are told apart by failing a plane, so there must be one.
        let len = len.max(1);
        let rounded = exact.map(Plane::new);
        let [x, y, z] = [0, 1, 2].map(|axis| rounded.map(|plane| plane.normal[axis]));
        let columns = [x, y, z, rounded.map(|plane| plane.threshold)];
        Self {
            exact,
            rounded,
            columns,
            len,
        }
    }

    #[inline(always)]
    pub(crate) fn all_planes(&self) -> PlaneSet {
        PlaneSet((1 << self.len) - 1)
    }

    #[inline(always)]
    pub(crate) fn plane(&self, number: u32) -> &Plane {
        &self.rounded[number as usize % MAX_PLANES]
    }

    /// A frustum's six planes. Any that the view lacks exclude nothing.
    #[inline(always)]
    pub(crate) fn planes(&self) -> &[Plane; FRUSTUM_PLANES] {
        self.rounded
            .first_chunk()
            .expect("there is room for a frustum")
    }

    #[inline(always)]
    pub(crate) fn plane_columns(&self) -> &[[f32; MAX_PLANES]; 4] {
        &self.columns
    }

    /// The test for the few boxes that f32 kernels cannot take.
    pub(crate) fn keeps_unbounded(&self, aabb: &Aabb) -> bool {
        self.exact[..self.len]
            .iter()
            .all(|&plane| plane::keeps_unbounded(plane, aabb))
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View")
            .field("planes", &&self.exact[..self.len])
            .finish()
    }
}
