use glam::{Vec3A, Vec4};
use octacull_reference::scenes::Scene;

use super::Contender;
use crate::workload;

/// A loop over centres and half extents that leaves each box at the first plane it fails, as
/// Bevy tests one object.
#[derive(Debug)]
pub struct ScalarLoop {
    boxes: Vec<(Vec3A, Vec3A)>,
    frusta: Vec<[[f32; 4]; 6]>,
    visible: Vec<u32>,
}

impl ScalarLoop {
    /// Copies the scene.
    #[must_use]
    pub fn new(scene: &Scene) -> Self {
        let corners = scene
            .boxes
            .iter()
            .map(|bounds| [bounds.min, bounds.max].map(Vec3A::from));
        Self {
            boxes: corners
                .map(|[min, max]| ((min + max) / 2.0, (max - min) / 2.0))
                .collect(),
            frusta: workload::frusta(scene),
            visible: Vec::new(),
        }
    }
}

impl Contender for ScalarLoop {
    fn cull(&mut self, camera: usize) -> &[u32] {
        let planes = self.frusta[camera].map(Vec4::from);
        self.visible.clear();
        for (id, &(centre, half)) in (0..).zip(&self.boxes) {
            let reaches = |plane: &Vec4| {
                plane.dot(centre.extend(1.0)) + Vec3A::from_vec4(*plane).abs().dot(half) >= 0.0
            };
            if planes.iter().all(reaches) {
                self.visible.push(id);
            }
        }
        &self.visible
    }
}
