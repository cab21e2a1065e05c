//! The filters as f32 tests on one exact box. The node kernel foretells these verdicts.
//!
//! Every step is monotonic and unfused, so a bound on a node's distances bounds its objects'. Squares
//! saturate and are never NaN. With u = 2^-24, a squared length errs by at most 5u of itself.

use linear_octree::Aabb;
use linear_octree::layout::Tags;

use super::gauge::Height;
use super::{Filters, Gauge, Tests, ViewError};

/// The share by which a squared limit is eased, so that an object right on it is kept: 16u.
const EASE: f64 = 8.0 * f32::EPSILON as f64;

/// Squares below this may have lost anything to underflow.
const LEAST_SQUARE: f32 = 1e-36;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Limits {
    /// The filters in use.
    pub(crate) tests: Tests,
    pub(crate) layers: u32,
    /// Around the eye, out to the draw distance.
    pub(crate) sphere: Sphere,
    /// The least squared diagonal is `size_slope * squared distance + size_floor`.
    pub(crate) size_slope: f32,
    pub(crate) size_floor: f32,
}

impl Limits {
    pub(super) fn new(filters: &Filters, gauge: &Gauge) -> Result<Self, ViewError> {
        let least_square = |length: f64| ((length * length * (1.0 - EASE)) as f32).min(f32::MAX);
        let (size_slope, size_floor) = match (filters.least_size.map(f64::from), gauge.height) {
            (None, _) => (0.0, 0.0),
            (Some(_), None) => return Err(ViewError::NoScreen),
            (Some(share), Some(Height::Fixed(height))) => (0.0, least_square(share * height)),
            (Some(share), Some(Height::PerDistance(slope))) => (least_square(share * slope), 0.0),
        };
        let by_distance = (Tests::NEAR | Tests::FAR).only_if(filters.distance_ranges)
            | Tests::DRAW_DISTANCE.only_if(filters.draw_distance.is_some());
        let eye = match gauge.eye {
            Some(eye) => eye,
            None if by_distance.is_empty() && size_slope == 0.0 => [0.0; 3],
            None => return Err(ViewError::NoEye),
        };
        Ok(Self {
            tests: by_distance
                | Tests::LAYERS.only_if(filters.layers.is_some())
                | Tests::SIZE.only_if(filters.least_size.is_some()),
            layers: filters.layers.unwrap_or(0),
            sphere: Sphere::new(eye, filters.draw_distance.unwrap_or(f32::INFINITY)),
            size_slope: if size_slope < LEAST_SQUARE {
                0.0
            } else {
                size_slope
            },
            size_floor: size_floor - LEAST_SQUARE,
        })
    }

    pub(super) fn set_layers(&mut self, mask: u32) {
        (self.tests, self.layers) = (self.tests | Tests::LAYERS, mask);
    }

    #[inline(always)]
    pub(crate) fn admit(&self, aabb: &Aabb, tags: Tags) -> bool {
        !self.failed(aabb, tags).has_any(self.tests)
    }

    /// The filters that would drop an object, whether or not they are in use.
    #[inline(always)]
    pub(crate) fn failed(&self, aabb: &Aabb, tags: Tags) -> Tests {
        let squared = self.sphere.squared_distance(aabb);
        let (distance, least_size) = (squared.sqrt(), self.size_slope * squared + self.size_floor);
        Tests::LAYERS.only_if(tags.layers & self.layers == 0)
            | Tests::NEAR.only_if(distance < tags.near)
            | Tests::FAR.only_if(distance >= tags.far)
            | Tests::DRAW_DISTANCE.only_if(squared > self.sphere.squared_radius)
            | Tests::SIZE.only_if(squared_diagonal(aabb) < least_size)
    }
}

/// Summed as the tree sums it for a node's sizes. A box that lies at infinity gives NaN, and so is
/// never too small.
#[inline(always)]
pub(crate) fn squared_diagonal(aabb: &Aabb) -> f32 {
    squared_length(|axis| aabb.max()[axis] - aabb.min()[axis])
}

#[inline(always)]
fn squared_length(on_axis: impl Fn(usize) -> f32) -> f32 {
    let (x, y, z) = (on_axis(0), on_axis(1), on_axis(2));
    x * x + y * y + z * z
}

/// A ball, a little too big.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sphere {
    pub(crate) centre: [f32; 3],
    pub(crate) radius: f32,
    pub(crate) squared_radius: f32,
}

impl Sphere {
    pub(super) fn new(centre: [f32; 3], radius: f32) -> Self {
        let squared = f64::from(radius) * f64::from(radius) * (1.0 + EASE);
        Self {
            centre,
            radius,
            squared_radius: squared as f32 + LEAST_SQUARE,
        }
    }

    /// From the centre to the nearest point of a box.
    #[inline(always)]
    pub(crate) fn squared_distance(&self, aabb: &Aabb) -> f32 {
        let greatest = |a: f32, b: f32| if a > b { a } else { b };
        let sum = squared_length(|axis| {
            let centre = self.centre[axis];
            greatest(
                greatest(aabb.min()[axis] - centre, centre - aabb.max()[axis]),
                0.0,
            )
        });
        if sum < f32::MAX { sum } else { f32::MAX }
    }

    #[inline(always)]
    pub(crate) fn touches(&self, aabb: &Aabb) -> bool {
        self.squared_distance(aabb) <= self.squared_radius
    }
}
