//! The distributions that the scenes draw from.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::DVec3;

pub(super) struct Random(Rng);

impl Random {
    pub(super) fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    pub(super) fn chance(&mut self, probability: f64) -> bool {
        self.0.f64() < probability
    }

    /// One of `0..count`.
    pub(super) fn index(&mut self, count: usize) -> usize {
        // Drawn as a `u64`, so that 32-bit targets get the same sequence.
        self.0.u64(..count as u64) as usize
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())]
    }

    pub(super) fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    /// As likely in any one decade as in another.
    pub(super) fn log_uniform(&mut self, low: f64, high: f64) -> f64 {
        self.uniform(low.ln(), high.ln()).exp()
    }

    pub(super) fn exponential(&mut self, mean: f64) -> f64 {
        -mean * (1.0 - self.0.f64()).ln()
    }

    /// Mean 0, by Box and Muller's method.
    pub(super) fn gaussian(&mut self, sigma: f64) -> f64 {
        sigma * self.exponential(2.0).sqrt() * self.uniform(0.0, TAU).cos()
    }

    /// Three independent draws.
    pub(super) fn vector(&mut self, mut draw: impl FnMut(&mut Self) -> f64) -> DVec3 {
        DVec3::new(draw(self), draw(self), draw(self))
    }

    /// Uniform in `[low, high]^3`.
    pub(super) fn in_cube(&mut self, low: f64, high: f64) -> DVec3 {
        self.vector(|random| random.uniform(low, high))
    }

    /// Uniform on the unit sphere.
    pub(super) fn direction(&mut self) -> DVec3 {
        let y = self.uniform(-1.0, 1.0);
        self.heading(y.asin())
    }

    /// A unit vector `pitch` radians above level, towards any point of the compass.
    pub(super) fn heading(&mut self, pitch: f64) -> DVec3 {
        let (z, x) = self.uniform(0.0, TAU).sin_cos();
        DVec3::new(x * pitch.cos(), pitch.sin(), z * pitch.cos())
    }
}

/// Y, unless a camera that looks along the unit vector `forward` would be nearly parallel to it.
pub(super) fn up_for(forward: DVec3) -> [f32; 3] {
    if forward.y.abs() < 0.99 {
        [0.0, 1.0, 0.0]
    } else {
        [0.0, 0.0, 1.0]
    }
}
