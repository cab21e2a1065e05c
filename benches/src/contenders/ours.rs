use octacull::{Cullable, Culler, View};
use octacull_reference::scenes::Scene;

use super::Contender;
use crate::workload;

/// octacull through its public API, on a tree or on a flat list.
#[derive(Debug)]
pub struct Ours<B> {
    boxes: B,
    views: Vec<View>,
    culler: Culler,
}

impl<B: Cullable> Ours<B> {
    /// `boxes` must be the scene's.
    pub fn new(scene: &Scene, boxes: B, culler: Culler) -> Self {
        Self {
            boxes,
            views: workload::views(scene),
            culler,
        }
    }
}

impl<B: Cullable> Contender for Ours<B> {
    fn cull(&mut self, camera: usize) -> &[u32] {
        self.culler.cull(&self.boxes, &self.views[camera])
    }
}
