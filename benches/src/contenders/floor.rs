use octacull_reference::oracle;
use octacull_reference::scenes::Scene;

use super::Contender;

/// One copy of an answer that is known beforehand: what no culler can beat.
#[derive(Debug)]
pub struct Floor {
    answers: Vec<Vec<u32>>,
    visible: Vec<u32>,
}

impl Floor {
    /// Takes the answers from the f64 oracle.
    #[must_use]
    pub fn new(scene: &Scene) -> Self {
        let answer =
            |camera: &octacull_reference::Camera| oracle::visible(&scene.boxes, &camera.planes());
        Self {
            answers: scene.cameras.iter().map(answer).collect(),
            visible: Vec::new(),
        }
    }
}

impl Contender for Floor {
    fn cull(&mut self, camera: usize) -> &[u32] {
        self.visible.clone_from(&self.answers[camera]);
        &self.visible
    }
}
