//! The shapes that the two trees are searched with, and how much of a box each one covers.

use glam::DVec3;

use crate::bounds::{Bounds, Region, widen};
use crate::plane::{Plane, distance, normal};

/// A closed shape to find boxes in: touching it counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Query<'a> {
    /// An axis-aligned box.
    Box(Bounds),
    /// A solid ball.
    Sphere {
        /// Its middle.
        centre: [f32; 3],
        /// Zero or more.
        radius: f32,
    },
    /// A half-line, which also hits a box that it starts in.
    Ray {
        /// Where it starts.
        origin: [f32; 3],
        /// Need not be unit.
        direction: [f32; 3],
    },
    /// A convex volume, tested plane by plane: a box is found unless one plane excludes all of it.
    Volume(&'a [Plane]),
}

/// How much of a box a query covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Visibility {
    /// Nothing within the box is found.
    None,
    /// The box is found, but something within it may not be.
    Partial,
    /// Everything within the box is found.
    Full,
}

impl Query<'_> {
    pub(crate) fn classify(&self, region: Region) -> Visibility {
        match *self {
            Self::Box(bounds) => in_box(region, bounds.into()),
            Self::Sphere { centre, radius } => in_sphere(region, widen(centre), radius.into()),
            Self::Ray { origin, direction } => entry(region, widen(origin), widen(direction))
                .map_or(Visibility::None, |_| Visibility::Partial),
            Self::Volume(planes) => {
                let by_plane = planes.iter().map(|plane| in_half_space(region, plane));
                by_plane.min().unwrap_or(Visibility::Full)
            }
        }
    }
}

fn in_box(region: Region, query: Region) -> Visibility {
    if !query.touches(region) {
        Visibility::None
    } else if query.contains(region) {
        Visibility::Full
    } else {
        Visibility::Partial
    }
}

fn in_sphere(region: Region, centre: DVec3, radius: f64) -> Visibility {
    let to_nearest = centre.clamp(region.min, region.max) - centre;
    let to_furthest = (centre - region.min).max(region.max - centre);
    if to_nearest.length_squared() > radius * radius {
        Visibility::None
    } else if to_furthest.length_squared() <= radius * radius {
        Visibility::Full
    } else {
        Visibility::Partial
    }
}

/// The time at which a ray enters a box. The times at which it is within on each axis must overlap.
pub(crate) fn entry(region: Region, origin: DVec3, direction: DVec3) -> Option<f64> {
    let (mut enter, mut leave) = (0.0, f64::INFINITY);
    for axis in 0..3 {
        let [low, high] = [region.min, region.max].map(|corner| corner[axis] - origin[axis]);
        if direction[axis] != 0.0 {
            let [a, b] = [low, high].map(|offset| offset / direction[axis]);
            enter = a.min(b).max(enter);
            leave = a.max(b).min(leave);
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    // A box that lies wholly at infinity is never reached.
    (enter <= leave && enter.is_finite()).then_some(enter.abs())
}

/// By corners. With a centre and a half size, a box that reaches to 1e30 would lose its near side.
fn in_half_space(region: Region, plane: &Plane) -> Visibility {
    let best = region.corner_towards(normal(plane));
    let worst = region.corner_towards(-normal(plane));
    if distance(plane, best) < 0.0 {
        Visibility::None
    } else if distance(plane, worst) >= 0.0 {
        Visibility::Full
    } else {
        Visibility::Partial
    }
}
