//! octacull through its public API, on a tree or on a flat list.

use anyhow::Result;
use octacull::{Cullable, Culler};

use super::Contender;
use crate::sight::Sight;

#[derive(Clone)]
pub(crate) struct Ours<B> {
    pub(crate) boxes: B,
    pub(crate) culler: Culler,
}

impl<B> Ours<B> {
    pub(crate) fn new(boxes: B) -> Self {
        let culler = Culler::new();
        Self { boxes, culler }
    }
}

impl<B: Cullable> Contender for Ours<B> {
    fn cull(&mut self, sight: &Sight) -> Result<&[u32]> {
        Ok(self.culler.cull(&self.boxes, &sight.view))
    }
}
