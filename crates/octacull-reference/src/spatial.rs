//! Spatial queries by brute force: every object is tested, in `f64`, and answers are sorted.
//!
//! Boxes, points and pairs are exact. Spheres and rays round, so they cannot judge a case that is
//! within about 2<sup>-50</sup> of going the other way.

use glam::DVec3;

use crate::bounds::{Bounds, Region, widen};
use crate::query::{Query, Visibility, entry};

/// The ids of the objects that touch `query`.
#[must_use]
pub fn find(objects: &[(u32, Bounds)], query: &Query) -> Vec<u32> {
    let touching = objects
        .iter()
        .filter(|&&(_, bounds)| query.classify(bounds.into()) != Visibility::None);
    let mut ids: Vec<_> = touching.map(|&(id, _)| id).collect();
    ids.sort_unstable();
    ids
}

/// The id and distance of each object that a ray meets within `length`, by distance and then id.
/// The direction need not be unit.
#[must_use]
pub fn hits(
    objects: &[(u32, Bounds)],
    origin: [f32; 3],
    direction: [f32; 3],
    length: f64,
) -> Vec<(u32, f64)> {
    let mut hits = cast(objects, widen(origin), widen(direction), f64::INFINITY);
    hits.retain(|&(_, distance)| distance <= length);
    hits
}

/// As [`hits`], for the segment from `start` to `end`.
#[must_use]
pub fn segment_hits(objects: &[(u32, Bounds)], start: [f32; 3], end: [f32; 3]) -> Vec<(u32, f64)> {
    cast(objects, widen(start), widen(end) - widen(start), 1.0)
}

/// The pairs of objects that touch, the lesser id of each first.
#[must_use]
pub fn pairs(objects: &[(u32, Bounds)]) -> Vec<[u32; 2]> {
    let mut pairs = Vec::new();
    for (at, &(a, bounds)) in objects.iter().enumerate() {
        for &(b, other) in &objects[..at] {
            if Region::from(bounds).touches(other.into()) {
                pairs.push([a.min(b), a.max(b)]);
            }
        }
    }
    pairs.sort_unstable();
    pairs
}

/// The ray goes on for `steps` times its `direction`.
fn cast(objects: &[(u32, Bounds)], origin: DVec3, direction: DVec3, steps: f64) -> Vec<(u32, f64)> {
    let hit = |&(id, bounds): &(u32, Bounds)| {
        let time = entry(bounds.into(), origin, direction).filter(|&time| time <= steps)?;
        Some((id, time * direction.length()))
    };
    let mut hits: Vec<_> = objects.iter().filter_map(hit).collect();
    hits.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
    hits
}
