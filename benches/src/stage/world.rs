//! A stage whose objects move.

use fastrand::Rng;
use octacull::Aabb;

use super::{Stage, aabbs_of};

/// What happens to a random share of the objects in a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    /// They step by up to a unit on each axis.
    Step { percent: usize },
    /// They jump to near where some other began.
    Teleport { percent: usize },
}

#[derive(Clone)]
pub(crate) struct World {
    /// By id.
    pub(crate) boxes: Vec<Aabb>,
    /// What the last change did, in rising order of id, as a game's loop over its objects has it.
    pub(crate) moves: Vec<(u32, Aabb)>,
    /// Where the stage put the objects.
    pub(crate) start: Vec<Aabb>,
    unit: f32,
    random: Rng,
}

pub(crate) fn shifted(aabb: Aabb, by: [f32; 3]) -> Aabb {
    let shift = |corner: [f32; 3]| [0, 1, 2].map(|axis| corner[axis] + by[axis]);
    Aabb::new(shift(aabb.min()), shift(aabb.max()))
}

impl World {
    pub(crate) fn new(stage: &Stage) -> Self {
        Self {
            boxes: aabbs_of(&stage.boxes),
            moves: Vec::new(),
            start: aabbs_of(&stage.boxes),
            unit: stage.unit,
            random: Rng::with_seed(1),
        }
    }

    /// Takes one object at random from each stretch of ids.
    pub(crate) fn apply(&mut self, change: Change) {
        let (Change::Step { percent } | Change::Teleport { percent }) = change;
        let (count, stretch) = (self.boxes.len(), 100 / percent);
        self.moves.clear();
        for first in (0..count).step_by(stretch) {
            let id = self.random.usize(first..count.min(first + stretch));
            let step = [(); 3].map(|()| (2.0 * self.random.f32() - 1.0) * self.unit);
            let aabb = match change {
                Change::Step { .. } => shifted(self.boxes[id], step),
                Change::Teleport { .. } => {
                    let (from, to) = (
                        self.start[id].min(),
                        self.start[self.random.usize(..count)].min(),
                    );
                    shifted(
                        self.start[id],
                        [0, 1, 2].map(|axis| to[axis] - from[axis] + step[axis]),
                    )
                }
            };
            self.set(id, aabb);
        }
    }

    pub(crate) fn set(&mut self, id: usize, aabb: Aabb) {
        self.boxes[id] = aabb;
        self.moves.push((id as u32, aabb));
    }
}
