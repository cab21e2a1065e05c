//! What is drawn into the buffer.

use std::array;

use glam::{DVec3, DVec4, Vec3};

use crate::{Aabb, OcclusionError};

/// Something opaque, ready to be drawn: a solid box, or borrowed triangles. It costs next to nothing
/// to make, so make it anew in each frame.
///
/// It must not be larger than what the renderer draws for it.
#[derive(Clone, Copy, Debug)]
pub struct Occluder<'a> {
    pub(super) shape: Shape<'a>,
    pub(super) transform: Option<[f32; 16]>,
    pub(super) is_two_sided: bool,
    pub(super) is_clockwise: bool,
    pub(super) least_pixels: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Shape<'a> {
    Solid(Aabb),
    Mesh(Triangles<'a>),
}

/// Every index is in range.
#[derive(Clone, Copy, Debug)]
pub(super) struct Triangles<'a> {
    pub(super) positions: &'a [[f32; 3]],
    pub(super) indices: &'a [[u32; 3]],
}

impl<'a> Occluder<'a> {
    /// A box that is opaque throughout. It may be flat or unbounded. Seen from within, it hides nothing.
    #[inline]
    #[must_use]
    pub fn solid(aabb: Aabb) -> Self {
        Self::new(Shape::Solid(aabb))
    }

    /// Triangles, of three indices each. They hide only when seen from the front, which is where
    /// `(b - a) × (c - a)` points: the counter-clockwise side, if the axes are right-handed.
    ///
    /// A triangle with no area, or with a coordinate that is NaN or infinite, hides nothing.
    ///
    /// # Errors
    /// The indices are not whole triangles, or one is out of range.
    #[inline]
    pub fn mesh(positions: &'a [[f32; 3]], indices: &'a [u32]) -> Result<Self, OcclusionError> {
        let (triangles, []) = indices.as_chunks() else {
            let indices = indices.len();
            return Err(OcclusionError::PartialTriangle { indices });
        };
        match indices.iter().copied().reduce(u32::max) {
            Some(index) if index as usize >= positions.len() => {
                let vertices = positions.len();
                Err(OcclusionError::IndexOutOfRange { index, vertices })
            }
            _ => Ok(Self::checked_mesh(positions, triangles)),
        }
    }

    /// An index that is out of range would panic when drawn.
    #[inline]
    pub(crate) fn checked_mesh(positions: &'a [[f32; 3]], indices: &'a [[u32; 3]]) -> Self {
        Self::new(Shape::Mesh(Triangles { positions, indices }))
    }

    /// Whether a mesh hides from behind too. Say so only if the renderer draws its back faces.
    #[inline]
    #[must_use]
    pub fn two_sided(self, is_two_sided: bool) -> Self {
        Self {
            is_two_sided,
            ..self
        }
    }

    /// Whether a mesh's front is its other side, where `(c - a) × (b - a)` points.
    #[inline]
    #[must_use]
    pub fn clockwise(self, is_clockwise: bool) -> Self {
        Self {
            is_clockwise,
            ..self
        }
    }

    /// Places it by an affine, column-major matrix, in place of any given before. The last row is not
    /// read. Fronts stay outside under a mirroring one, as in glTF.
    #[inline]
    #[must_use]
    pub fn transformed(self, transform: [f32; 16]) -> Self {
        Self {
            transform: Some(transform),
            ..self
        }
    }

    /// Has [`Culler::cull_occluding`](crate::Culler::cull_occluding) leave it out while the rectangle
    /// around its object holds fewer pixels than this. Far detail costs much and hides little.
    #[inline]
    #[must_use]
    pub fn with_least_pixels(self, least_pixels: u32) -> Self {
        Self {
            least_pixels,
            ..self
        }
    }

    #[inline]
    fn new(shape: Shape<'a>) -> Self {
        Self {
            shape,
            transform: None,
            is_two_sided: false,
            is_clockwise: false,
            least_pixels: 0,
        }
    }
}

/// The sides of a box that face the viewer: three at most.
pub(super) struct FrontSides {
    /// Bit `axis` of a corner's index says that it is the greater on that axis.
    corners: [[f32; 3]; 8],
    triangles: [[[u32; 3]; 2]; 3],
    len: usize,
}

impl FrontSides {
    /// `viewer` is the eye, or if its `w` is zero the direction toward it. The box is cut down to
    /// within `reach` of `centre`, so that even an unbounded one has corners to draw.
    pub(super) fn of(aabb: &Aabb, viewer: DVec4, centre: DVec3, reach: f64) -> Self {
        let [min, max] = [aabb.min(), aabb.max()].map(|corner| Vec3::from(corner).as_dvec3());
        let is_box = min.cmple(max).all();
        let ends = [min.max(centre - reach), max.min(centre + reach)];
        let [low, high] = ends.map(|end| end.as_vec3().to_array());
        let mut sides = Self {
            corners: array::from_fn(|corner| {
                array::from_fn(|axis| [low, high][corner >> axis & 1][axis])
            }),
            triangles: [[[0; 3]; 2]; 3],
            len: 0,
        };
        if !is_box || ends[0].cmpgt(ends[1]).any() {
            return sides;
        }
        for axis in 0..3 {
            // An infinite bound gives NaN or the wrong sign here, and so no side.
            let first = if viewer[axis] < min[axis] * viewer.w && min[axis] == ends[0][axis] {
                0
            } else if viewer[axis] > max[axis] * viewer.w && max[axis] == ends[1][axis] {
                1 << axis
            } else {
                continue;
            };
            let [u, v] = [1, 2].map(|turn| 1 << ((axis + turn) % 3));
            sides.triangles[sides.len] = [u, v].map(|side| [first, first + side, first + u + v]);
            sides.len += 1;
        }
        sides
    }

    /// They are not wound in any one way.
    pub(super) fn triangles(&self) -> Triangles<'_> {
        Triangles {
            positions: &self.corners,
            indices: self.triangles[..self.len].as_flattened(),
        }
    }
}
