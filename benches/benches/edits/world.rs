//! The objects' true boxes, and ways to change them.

use fastrand::Rng;
use octacull::Aabb;
use octacull_benches::workload;
use octacull_reference::scenes::Scene;

#[derive(Clone)]
pub(crate) struct World {
    /// By id.
    pub(crate) boxes: Vec<Aabb>,
    /// What the last change did, in rising order of id, as a game's loop over its objects has it.
    pub(crate) moves: Vec<(u32, Aabb)>,
    /// Where the scene put the objects.
    pub(crate) start: Vec<Aabb>,
    pub(crate) random: Rng,
}

pub(crate) fn shifted(aabb: Aabb, by: [f32; 3]) -> Aabb {
    let shift = |corner: [f32; 3]| [0, 1, 2].map(|axis| corner[axis] + by[axis]);
    Aabb::new(shift(aabb.min()), shift(aabb.max()))
}

fn step(random: &mut Rng) -> [f32; 3] {
    [(); 3].map(|()| 2.0 * random.f32() - 1.0)
}

impl World {
    pub(crate) fn new(scene: &Scene) -> Self {
        Self {
            boxes: workload::boxes(scene),
            moves: Vec::new(),
            start: workload::boxes(scene),
            random: Rng::with_seed(1),
        }
    }

    /// A random share of the objects step up to 1 on each axis.
    pub(crate) fn drift(&mut self, percent: u32) {
        self.change(percent, |world, id| {
            shifted(world.boxes[id], step(&mut world.random))
        });
    }

    /// A random share of the objects jump to near where some other began.
    pub(crate) fn teleport(&mut self, percent: u32) {
        self.change(percent, |world, id| {
            let to = world.start[world.random.usize(..world.start.len())].min();
            let (from, step) = (world.start[id].min(), step(&mut world.random));
            shifted(
                world.start[id],
                [0, 1, 2].map(|axis| to[axis] - from[axis] + step[axis]),
            )
        });
    }

    pub(crate) fn set(&mut self, id: usize, aabb: Aabb) {
        self.boxes[id] = aabb;
        self.moves.push((id as u32, aabb));
    }

    /// Takes one object at random from each stretch of ids.
    fn change(&mut self, percent: u32, moved: impl Fn(&mut Self, usize) -> Aabb) {
        self.moves.clear();
        let stretch = 100 / percent as usize;
        for first in (0..self.boxes.len()).step_by(stretch) {
            let id = first + self.random.usize(..stretch);
            let aabb = moved(self, id);
            self.set(id, aabb);
        }
    }
}
