//! Scenes and their cameras, by name.

use octacull::{Aabb, Camera, View};
use octacull_reference::scenes::{self, Scene};
use octacull_reference::{Lens, Plane};

const SEED: u64 = 1;

/// A recipe for a scene.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    /// As the tables print it.
    pub name: &'static str,
    /// Generates the scene.
    pub scene: fn() -> Scene,
}

/// Every workload that is measured.
pub const WORKLOADS: [Workload; 6] = [
    Workload {
        name: "uniform-1m wide",
        scene: || scenes::uniform(1_000_000, SEED),
    },
    Workload {
        name: "city-1m wide",
        scene: || scenes::city(1_000_000, SEED),
    },
    Workload {
        name: "uniform-1m narrow",
        scene: || scenes::uniform(1_000_000, SEED).narrow(),
    },
    Workload {
        name: "uniform-10k wide",
        scene: || scenes::uniform(10_000, SEED),
    },
    Workload {
        name: "uniform-100k wide",
        scene: || scenes::uniform(100_000, SEED),
    },
    Workload {
        name: "giants-1m wide",
        scene: || scenes::giants(1_000_000, SEED),
    },
];

/// The scene's boxes, as octacull takes them.
#[must_use]
pub fn boxes(scene: &Scene) -> Vec<Aabb> {
    scene
        .boxes
        .iter()
        .map(|bounds| Aabb::new(bounds.min, bounds.max))
        .collect()
}

/// The scene's cameras, as octacull takes them.
#[must_use]
pub fn views(scene: &Scene) -> Vec<View> {
    let view = |camera: &octacull_reference::Camera| {
        let Lens::Perspective { fov_y, aspect } = camera.lens else {
            unreachable!("the workloads' cameras are all perspective");
        };
        let lens = Camera::perspective(fov_y, aspect, camera.near, camera.far);
        View::from_camera(&lens.looking_to(camera.eye, camera.forward, camera.up))
    };
    scene
        .cameras
        .iter()
        .map(view)
        .collect::<Result<_, _>>()
        .expect("the cameras are sound")
}

/// The scene's cameras, as the peers take them: six unit planes in f32.
#[must_use]
pub fn frusta(scene: &Scene) -> Vec<[[f32; 4]; 6]> {
    let narrow = |planes: Vec<Plane>| std::array::from_fn(|at| planes[at].map(|x| x as f32));
    scene
        .cameras
        .iter()
        .map(|camera| narrow(camera.planes()))
        .collect()
}
