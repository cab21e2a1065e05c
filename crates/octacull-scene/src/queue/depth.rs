//! Back to front, as one integer an object.

use glam::{DVec3, Vec3};
use octacull::Aabb;

use crate::GraphError;
use crate::graph::MAX_SLOTS;

const INDEX_MASK: u64 = MAX_SLOTS as u64 - 1;

/// Where depth is measured from, to the centre of an object's world bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Viewpoint {
    /// The distance from a point, for a perspective camera. Turning the camera reorders nothing.
    Eye([f32; 3]),
    /// The distance along the direction that an orthographic camera looks in.
    Direction([f32; 3]),
}

impl Viewpoint {
    pub(crate) fn check(self) -> Result<(), GraphError> {
        let is_sound = match self {
            Self::Eye(eye) => Vec3::from(eye).is_finite(),
            Self::Direction(forward) => Vec3::from(forward).is_finite() && forward != [0.0; 3],
        };
        is_sound.then_some(()).ok_or(GraphError::BadViewpoint)
    }

    /// A number that grows with depth. An unbounded box has no centre, and is the deepest.
    fn depth(self, bounds: &Aabb) -> f64 {
        let centre = (widen(bounds.min()) + widen(bounds.max())) / 2.0;
        match self {
            _ if !centre.is_finite() => f64::INFINITY,
            Self::Eye(eye) => centre.distance_squared(widen(eye)),
            Self::Direction(forward) => centre.dot(widen(forward)),
        }
    }
}

fn widen(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

/// Orders objects from the deepest to the nearest, and then by index.
///
/// Its upper 36 bits are an f64's: the precision of f32, and a range that no square overflows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DepthKey(u64);

impl DepthKey {
    #[inline]
    pub(super) fn new(viewpoint: Viewpoint, bounds: &Aabb, index: u32) -> Self {
        let depth = viewpoint.depth(bounds);
        // A negative float's bits already rise as it falls, and lie above every positive one's.
        let falling = if depth < 0.0 {
            depth.to_bits()
        } else {
            depth.abs().to_bits() ^ (u64::MAX >> 1)
        };
        Self(falling & !INDEX_MASK | u64::from(index))
    }

    #[inline]
    pub(super) fn index(self) -> u32 {
        (self.0 & INDEX_MASK) as u32
    }
}
