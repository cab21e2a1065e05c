//! The demonstration's scene: a seeded city of boxes, and cameras in its streets. Y is up.

use std::f32::consts::TAU;

use fastrand::Rng;
use octacull::{Aabb, Camera};

const HALF_WIDTH: f32 = 4000.0;
const DISTRICTS: usize = 200;
/// The share of the boxes that stand in a district rather than just anywhere.
const DISTRICT_SHARE: f32 = 0.9;
const MEAN_ALTITUDE: f32 = 10.0;
const MAX_ALTITUDE: f32 = 100.0;
const EYE_HEIGHT: f32 = 1.8;

pub(crate) struct City {
    rng: Rng,
    districts: Vec<District>,
}

/// A Gaussian cluster on the ground.
struct District {
    centre: [f32; 2],
    sigma: f32,
    /// Its own weight plus those of the districts before it.
    running_weight: f32,
}

impl City {
    pub(crate) fn new(seed: u64) -> Self {
        let mut city = Self {
            rng: Rng::with_seed(seed),
            districts: Vec::new(),
        };
        let mut running_weight = 0.0;
        for _ in 0..DISTRICTS {
            running_weight += city.normal().exp();
            let (centre, sigma) = (city.anywhere(), city.uniform(40.0, 250.0));
            city.districts.push(District {
                centre,
                sigma,
                running_weight,
            });
        }
        city
    }

    /// Mostly props of a unit or two, now and then a building.
    pub(crate) fn next_box(&mut self) -> Aabb {
        let [x, z] = if self.rng.f32() < DISTRICT_SHARE {
            self.in_a_district()
        } else {
            self.anywhere()
        };
        let size = (0.9 * self.normal()).exp();
        let [hx, hy, hz] = [(); 3].map(|()| (size * self.uniform(0.6, 1.4)).clamp(0.05, 50.0));
        let floor = (MEAN_ALTITUDE * self.exponential()).min(MAX_ALTITUDE);
        Aabb::new([x - hx, floor, z - hz], [x + hx, floor + 2.0 * hy, z + hz])
    }

    /// Someone standing in a district, looking roughly level.
    pub(crate) fn next_camera(&mut self) -> Camera {
        let [x, z] = self.in_a_district();
        let (sin, cos) = self.uniform(0.0, TAU).sin_cos();
        let rise = self.uniform(-6.0, 6.0).to_radians().tan();
        Camera::perspective(60_f32.to_radians(), 16.0 / 9.0, 0.1, 2000.0).looking_to(
            [x, EYE_HEIGHT, z],
            [cos, rise, sin],
            [0.0, 1.0, 0.0],
        )
    }

    fn anywhere(&mut self) -> [f32; 2] {
        [(); 2].map(|()| self.uniform(-HALF_WIDTH, HALF_WIDTH))
    }

    fn in_a_district(&mut self) -> [f32; 2] {
        let weight = self.uniform(0.0, self.districts[DISTRICTS - 1].running_weight);
        let pick = self
            .districts
            .partition_point(|district| district.running_weight < weight);
        let District { centre, sigma, .. } = self.districts[pick];
        centre.map(|coordinate| coordinate + sigma * self.normal())
    }

    fn uniform(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.rng.f32()
    }

    fn exponential(&mut self) -> f32 {
        -(1.0 - self.rng.f32()).ln()
    }

    /// Box and Muller's transform.
    fn normal(&mut self) -> f32 {
        (2.0 * self.exponential()).sqrt() * self.uniform(0.0, TAU).cos()
    }
}
