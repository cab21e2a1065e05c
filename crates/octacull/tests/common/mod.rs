//! What the tests of `octacull` and of `octacull-scene` all need.

use octacull::{Camera, View};
use octacull_reference::{self as reference, Lens};
use proptest::test_runner::{Config, RngSeed};

pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub(crate) fn view_of(camera: &reference::Camera) -> View {
    let (near, far) = (camera.near, camera.far);
    let lens = match camera.lens {
        Lens::Perspective { fov_y, aspect } => Camera::perspective(fov_y, aspect, near, far),
        Lens::Orthographic { width, height } => Camera::orthographic(width, height, near, far),
    };
    View::from_camera(&lens.looking_to(camera.eye, camera.forward, camera.up)).unwrap()
}
