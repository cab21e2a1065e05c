//! Boxes so close to a plane that rounding decides which side they fall on.

use glam::DVec3;

use super::random::Random;
use crate::bounds::{Bounds, Region, narrow, widen};
use crate::plane::{Plane, distance, normal, roundoff};

/// Boxes and points whose best corner lies on one of `planes` or within a few ulps of it. A quarter
/// lie further out, by up to 100 x 2^-24 of the plane's terms, on both sides of the oracle's
/// tolerance.
///
/// Each corner starts within `reach` of `near` and is carried onto its plane and, where that is
/// possible, inside the others, so that this plane alone decides.
///
/// # Panics
///
/// If `count` is not zero and no plane has a normal.
#[must_use]
pub fn grazing(
    planes: &[Plane],
    near: [f32; 3],
    reach: f32,
    count: usize,
    seed: u64,
) -> Vec<Bounds> {
    let random = &mut Random::new(seed);
    let reach = f64::from(reach);
    let planes: Vec<Plane> = planes.iter().filter_map(unit).collect();
    assert!(count == 0 || !planes.is_empty(), "no plane to graze");

    (0..count)
        .map(|_| {
            let plane = random.pick(&planes);
            let start = widen(near) + random.in_cube(-reach, reach);
            let point = onto_face(random, start, &plane, &planes);
            let corner = corner_beside(random, point, &plane);

            // Growing against the normal leaves `corner` the best one.
            let largest = reach * random.pick(&[0.0, 0.001, 0.1]);
            let opposite = corner - normal(&plane).signum() * random.in_cube(0.0, largest);
            let (min, max) = (corner.min(opposite), corner.max(opposite));
            Region { min, max }.rounded()
        })
        .collect()
}

fn unit(plane: &Plane) -> Option<Plane> {
    let length = normal(plane).length();
    (length > 0.0).then(|| plane.map(|coefficient| coefficient / length))
}

/// Projects `start` onto `plane`, then slides it along that until it is inside all of `planes`.
///
/// Each slide overshoots the border that it crosses, so the point ends in the open and not on an
/// edge. The rounds are limited because a plane need not touch the volume at all.
fn onto_face(random: &mut Random, start: DVec3, plane: &Plane, planes: &[Plane]) -> DVec3 {
    let mut point = start - normal(plane) * distance(plane, start);
    for _ in 0..32 {
        let before = point;
        for other in planes {
            let slide = normal(other).reject_from_normalized(normal(plane));
            let shortfall = -distance(other, point);
            let is_parallel = slide.length() < 1e-6;
            if shortfall > 0.0 && !is_parallel {
                point += slide * shortfall / slide.length_squared() * random.uniform(1.1, 1.9);
            }
        }
        if point == before {
            break;
        }
    }
    point
}

/// A point near `point` that `f32` holds exactly, on or just off `plane`.
fn corner_beside(random: &mut Random, point: DVec3, plane: &Plane) -> DVec3 {
    let rounded = widen(narrow(point));
    let (roundoffs, ulps) = match random.index(4) {
        0 => (0.0, 0),
        1 => (0.0, random.pick(&[-3, -2, -1, 1, 2, 3])),
        2 => (random.uniform(-4.0, 4.0), 0),
        _ => (random.uniform(-100.0, 0.0), 0),
    };

    // Two coordinates stay as they were rounded, and the steepest makes up for it.
    let axis = normal(plane).abs().max_position();
    let shift = roundoffs * roundoff(plane, rounded) - distance(plane, rounded);
    let mut corner = narrow(rounded);
    corner[axis] = step((rounded[axis] + shift / plane[axis]) as f32, ulps);
    widen(corner)
}

fn step(value: f32, ulps: i32) -> f32 {
    let next = if ulps < 0 {
        f32::next_down
    } else {
        f32::next_up
    };
    (0..ulps.abs()).fold(value, |value, _| next(value))
}
