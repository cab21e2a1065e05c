//! Scenes of the kinds that break spatial indexes.

use glam::DVec3;

use super::Scene;
use super::random::{Random, up_for};
use crate::bounds::{Bounds, Region, narrow};
use crate::camera::{Camera, Lens};

const CAMERAS: usize = 16;

/// Half the width of the cube in which a scene's ordinary boxes lie.
const RADIUS: f64 = 100.0;

/// Copies of two points and two boxes, which no subdivision of space can part.
#[must_use]
pub fn coincident(count: usize, seed: u64) -> Scene {
    let random = &mut Random::new(seed);
    let originals = [0.0, 0.0, 0.5, 8.0].map(|half_size| {
        Region::around(random.in_cube(-RADIUS, RADIUS), DVec3::splat(half_size)).rounded()
    });
    scene(random, count, DVec3::ZERO, |random| random.pick(&originals))
}

/// Tiles on the ground plane y = 0, and rectangles, segments and points around it.
#[must_use]
pub fn flat(count: usize, seed: u64) -> Scene {
    scene(&mut Random::new(seed), count, DVec3::ZERO, |random| {
        let mut centre = random.in_cube(-RADIUS, RADIUS);
        let mut half_size = random.vector(|random| random.pick(&[0.0, 0.5, 4.0]));
        if random.chance(0.5) {
            (centre.y, half_size.y) = (0.0, 0.0);
        } else {
            half_size[random.index(3)] = 0.0;
        }
        Region::around(centre, half_size).rounded()
    })
}

/// A small scene 1e5 to 1e7 from the origin on each axis, where an `f32` steps by up to a unit.
#[must_use]
pub fn far_from_origin(count: usize, seed: u64) -> Scene {
    let random = &mut Random::new(seed);
    let middle = random.vector(|random| remote(random, 1e5, 1e7));
    scene(random, count, middle, |random| ordinary(random, middle))
}

/// A small scene in which one box in ten is an outlier: far off or stretched, up to 1e30, or else
/// infinite.
#[must_use]
pub fn outliers(count: usize, seed: u64) -> Scene {
    scene(&mut Random::new(seed), count, DVec3::ZERO, |random| {
        if random.chance(0.1) {
            outlier(random)
        } else {
            ordinary(random, DVec3::ZERO)
        }
    })
}

fn scene(
    random: &mut Random,
    count: usize,
    middle: DVec3,
    mut object: impl FnMut(&mut Random) -> Bounds,
) -> Scene {
    let cameras = (0..CAMERAS).map(|_| onlooker(random, middle)).collect();
    let boxes = (0..count).map(|_| object(random)).collect();
    Scene { boxes, cameras }
}

/// A camera in or just outside the scene, looking through the middle of it.
fn onlooker(random: &mut Random, middle: DVec3) -> Camera {
    let forward = random.direction();
    let target = middle + random.in_cube(-0.3, 0.3) * RADIUS;
    let eye = target - forward * random.uniform(0.3, 1.5) * RADIUS;
    let mut length = |low, high| (random.uniform(low, high) * RADIUS) as f32;
    let (width, height, far) = (length(0.8, 2.0), length(0.8, 2.0), length(1.5, 3.0));

    let perspective = Lens::Perspective {
        fov_y: random.uniform(45.0, 100.0).to_radians() as f32,
        aspect: width / height,
    };
    let (lens, far) = random.pick(&[
        (perspective, far),
        (perspective, far),
        (perspective, f32::INFINITY),
        (Lens::Orthographic { width, height }, far),
    ]);
    Camera {
        eye: narrow(eye),
        forward: narrow(forward),
        up: up_for(forward),
        lens,
        near: random.log_uniform(0.05, 10.0) as f32,
        far,
    }
}

fn ordinary(random: &mut Random, middle: DVec3) -> Bounds {
    let centre = middle + random.in_cube(-RADIUS, RADIUS);
    Region::around(centre, random.in_cube(0.25, 4.0)).rounded()
}

fn outlier(random: &mut Random) -> Bounds {
    let mut bounds = ordinary(random, DVec3::ZERO);
    let Bounds { min, max } = &mut bounds;
    let axis = random.index(3);
    let far = remote(random, 1e4, 1e30) as f32;
    match random.index(8) {
        // Far off along one axis, or along all of them.
        0 | 1 => (min[axis], max[axis]) = (far, far),
        2 | 3 => {
            let centre = random.direction() * f64::from(far);
            return Region::around(centre, random.in_cube(0.0, 0.01) * centre.abs()).rounded();
        }
        // A needle with one end in the scene, of finite or infinite length.
        4 => (min[axis], max[axis]) = (min[axis].min(far), max[axis].max(far)),
        5 if far < 0.0 => min[axis] = f32::NEG_INFINITY,
        5 => max[axis] = f32::INFINITY,
        // A slab.
        6 => {
            for across in [(axis + 1) % 3, (axis + 2) % 3] {
                (min[across], max[across]) = (f32::NEG_INFINITY, f32::INFINITY);
            }
        }
        _ => return Bounds::EVERYTHING,
    }
    bounds
}

/// A coordinate of either sign, between `low` and `high` in magnitude.
fn remote(random: &mut Random, low: f64, high: f64) -> f64 {
    random.pick(&[-1.0, 1.0]) * random.log_uniform(low, high)
}
