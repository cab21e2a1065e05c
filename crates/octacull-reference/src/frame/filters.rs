//! Layers, distances and sizes.

use std::ops::Range;

use super::bracket;
use crate::bounds::{Region, widen};
use crate::oracle::Verdict;
use crate::{Bounds, Camera, Lens};

/// The share of itself by which a distance or a size may be misjudged.
const TOLERANCE: f64 = 1e-6;

/// A box, and what filters know of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// Where it is.
    pub bounds: Bounds,
    /// A bit for each layer that it is on.
    pub layers: u32,
    /// The distances at which it is drawn.
    pub range: Range<f32>,
}

/// Tags objects without regard to their places, which leaves a tree the least to go on.
///
/// 95% are on layer 0, 80% on layer 1 and 1% on layer 2. Half have no distance range, and each of the
/// others is one of three levels of detail, which change at `first_change` and at four times that.
#[must_use]
pub fn with_random_tags(boxes: &[Bounds], first_change: f32, seed: u64) -> Vec<Object> {
    let mut random = fastrand::Rng::with_seed(seed);
    let changes = [0.0, first_change, 4.0 * first_change, f32::INFINITY];
    let object = |&bounds: &Bounds| {
        let [a, b, c] = [95, 80, 1].map(|percent| u32::from(random.u32(..100) < percent));
        let level = random.u32(..6) as usize;
        let range = (changes.get(level + 1)).map_or(0.0..f32::INFINITY, |&far| changes[level]..far);
        Object {
            bounds,
            layers: a | b << 1 | c << 2,
            range,
        }
    };
    boxes.iter().map(object).collect()
}

/// From a point to the nearest point of a box.
#[must_use]
pub fn distance(from: [f32; 3], bounds: &Bounds) -> f64 {
    let (from, region) = (widen(from), Region::from(*bounds));
    from.clamp(region.min, region.max).distance(from)
}

/// A view's filters. By default none is in use.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Filters {
    /// The layers that are wanted.
    pub layers: Option<u32>,
    /// The greatest distance.
    pub draw_distance: Option<f32>,
    /// Whether the objects' own ranges count.
    pub distance_ranges: bool,
    /// The least share of the screen's height.
    pub least_size: Option<f32>,
}

impl Filters {
    /// What the filters owe an object, measuring from `camera`.
    #[must_use]
    pub fn judge(&self, object: &Object, camera: &Camera) -> Verdict {
        let distance = distance(camera.eye, &object.bounds);
        let size = Region::from(object.bounds).size().length();
        let height = match camera.lens {
            Lens::Perspective { fov_y, .. } => 2.0 * distance * (f64::from(fov_y) / 2.0).tan(),
            Lens::Orthographic { height, .. } => f64::from(height),
        };
        let [near, far] = [object.range.start, object.range.end].map(f64::from);

        bracket(TOLERANCE, |share| {
            // What is right on a limit must be kept, so these two are never drawn in.
            let eased = 1.0 + share.max(0.0);
            let is_in_range = near * (1.0 - share) <= distance && distance < far * (1.0 + share);
            let is_too_small = |least: f32| size * eased < f64::from(least) * height;
            self.layers.is_none_or(|mask| mask & object.layers != 0)
                && (self.draw_distance).is_none_or(|limit| distance <= f64::from(limit) * eased)
                && (!self.distance_ranges || is_in_range)
                && !self.least_size.is_some_and(is_too_small)
        })
    }
}
