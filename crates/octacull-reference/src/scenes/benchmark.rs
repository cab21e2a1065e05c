//! The scenes that timings are quoted on. Changing a number here changes what they mean.

use glam::{DVec2, DVec3};

use super::Scene;
use super::random::{Random, up_for};
use crate::bounds::{Bounds, Region, narrow};
use crate::camera::{Camera, Lens};

const CAMERAS: usize = 64;

/// Small boxes spread evenly over `[-1000, 1000]^3`. A camera sees about 6.7% of them.
#[must_use]
pub fn uniform(count: usize, seed: u64) -> Scene {
    scattered(count, seed, 0.0)
}

/// [`uniform`], with 0.5% of the boxes grown to between 50 and 400 units a side.
#[must_use]
pub fn giants(count: usize, seed: u64) -> Scene {
    scattered(count, seed, 0.005)
}

/// A flat, clustered world, `[-4000, 4000]` in x and z and 100 high, seen from the street.
/// A camera sees about 5% of it.
#[must_use]
pub fn city(count: usize, seed: u64) -> Scene {
    let random = &mut Random::new(seed);
    let city = City::new(random);
    let cameras = (0..CAMERAS).map(|_| city.pedestrian(random)).collect();
    let boxes = (0..count).map(|_| city.object(random)).collect();
    Scene { boxes, cameras }
}

fn camera(eye: DVec3, forward: DVec3, far: f32) -> Camera {
    Camera {
        eye: narrow(eye),
        forward: narrow(forward),
        up: up_for(forward),
        lens: Lens::Perspective {
            fov_y: 60_f32.to_radians(),
            aspect: 16.0 / 9.0,
        },
        near: 0.1,
        far,
    }
}

fn scattered(count: usize, seed: u64, share_of_giants: f64) -> Scene {
    let random = &mut Random::new(seed);
    let cameras = (0..CAMERAS)
        .map(|_| camera(random.in_cube(-500.0, 500.0), random.direction(), 1000.0))
        .collect();
    let boxes = (0..count)
        .map(|_| {
            let centre = random.in_cube(-1000.0, 1000.0);
            let half_size = if random.chance(share_of_giants) {
                random.in_cube(50.0, 400.0) / 2.0
            } else {
                random.in_cube(0.25, 2.0)
            };
            Region::around(centre, half_size).rounded()
        })
        .collect();
    Scene { boxes, cameras }
}

struct City {
    clusters: Vec<Cluster>,
    total_weight: f64,
}

struct Cluster {
    centre: DVec2,
    sigma: f64,
    /// The sum of the weights up to and including this cluster's.
    running_weight: f64,
}

impl City {
    const CLUSTERS: usize = 200;
    const HALF_WIDTH: f64 = 4000.0;
    const HEIGHT: f64 = 100.0;

    fn new(random: &mut Random) -> Self {
        let mut total_weight = 0.0;
        let clusters = (0..Self::CLUSTERS)
            .map(|_| {
                total_weight += random.gaussian(1.0).exp();
                Cluster {
                    centre: Self::anywhere(random),
                    sigma: random.uniform(40.0, 250.0),
                    running_weight: total_weight,
                }
            })
            .collect();
        Self {
            clusters,
            total_weight,
        }
    }

    fn object(&self, random: &mut Random) -> Bounds {
        let site = if random.chance(0.9) {
            let weight = random.uniform(0.0, self.total_weight);
            let index = self.clusters.partition_point(|c| c.running_weight < weight);
            self.clusters[index].site(random)
        } else {
            Self::anywhere(random)
        };
        let half_size = (random.gaussian(0.9).exp() * random.in_cube(0.6, 1.4))
            .clamp(DVec3::splat(0.05), DVec3::splat(50.0));
        let headroom = Self::HEIGHT - 2.0 * half_size.y;
        let base = random.exponential(10.0).min(headroom);
        Region::around(DVec3::new(site.x, base + half_size.y, site.y), half_size).rounded()
    }

    fn pedestrian(&self, random: &mut Random) -> Camera {
        let site = self.clusters[random.index(Self::CLUSTERS)].site(random);
        let pitch = random.uniform(-6.0, 6.0).to_radians();
        let eye = DVec3::new(site.x, 1.8, site.y);
        camera(eye, random.heading(pitch), 2000.0)
    }

    fn anywhere(random: &mut Random) -> DVec2 {
        DVec2::new(random.uniform(-1.0, 1.0), random.uniform(-1.0, 1.0)) * Self::HALF_WIDTH
    }
}

impl Cluster {
    /// Draws again when outside the city: clamping would pile boxes up along its edge.
    fn site(&self, random: &mut Random) -> DVec2 {
        loop {
            let offset = DVec2::new(random.gaussian(self.sigma), random.gaussian(self.sigma));
            let site = self.centre + offset;
            if site.abs().max_element() <= City::HALF_WIDTH {
                return site;
            }
        }
    }
}
