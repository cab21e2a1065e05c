//! Queries, drawn so that they graze objects.

use fastrand::Rng;
use octacull_reference::Bounds;

use crate::worlds::{EXTREMES, Object, distance, pick, spanning};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Question {
    Box(Bounds),
    Point([f32; 3]),
    Sphere([f32; 3], f32),
    /// An origin, a direction and a length.
    Ray([f32; 3], [f32; 3], f32),
    Segment([f32; 3], [f32; 3]),
}

pub(crate) struct Questions<'a> {
    pub(crate) random: &'a mut Rng,
    pub(crate) objects: &'a [Object],
}

impl Questions<'_> {
    pub(crate) fn any(&mut self) -> Question {
        let (start, end) = (self.place(), self.place());
        match self.random.u8(..8) {
            0 => Question::Box(spanning(start, end)),
            1 => {
                let mut bounds = spanning(start, end);
                bounds.min[pick(self.random, &[0, 1, 2])] = f32::NEG_INFINITY;
                bounds.max[pick(self.random, &[0, 1, 2])] = f32::INFINITY;
                Question::Box(bounds)
            }
            2 => Question::Point(start),
            3 | 4 => Question::Sphere(start, self.reach(start)),
            5 | 6 => {
                let lengths = [f32::INFINITY, self.reach(start)];
                let length = pick(self.random, &lengths);
                Question::Ray(start, self.direction(start, end), length)
            }
            _ => Question::Segment(start, end),
        }
    }

    fn bounds(&mut self) -> Bounds {
        match self.objects {
            [] => Bounds::cube([0.0; 3], 1.0),
            objects => pick(self.random, objects).bounds,
        }
    }

    /// A finite point: mostly on an object's corner or face or an ulp off it, else within or far away.
    fn place(&mut self) -> [f32; 3] {
        let (Bounds { min, max }, style) = (self.bounds(), self.random.u8(..10));
        let across = pick(self.random, &[0, 1, 2]);
        [0, 1, 2].map(|axis| {
            let [min, max] = [min[axis], max[axis]].map(|x| x.clamp(f32::MIN, f32::MAX));
            let face = pick(self.random, &[min, max]);
            let x = match style {
                0 => min.midpoint(max),
                1 => face + (self.random.f32() - 0.5) * face,
                2 => pick(self.random, &[face, 1.0, -1.0]) * pick(self.random, &EXTREMES[..11]),
                3 | 4 if axis != across => min.midpoint(max),
                3..=6 => self.nudged(face),
                _ => face,
            };
            x.clamp(f32::MIN, f32::MAX)
        })
    }

    /// Mostly the distance from `point` to some object, to within an ulp.
    fn reach(&mut self, point: [f32; 3]) -> f32 {
        if self.random.u8(..6) == 0 {
            return pick(self.random, &EXTREMES);
        }
        let distance = distance(point, self.bounds());
        self.nudged(distance as f32).abs()
    }

    /// From `start` towards `end`, but for the axes that it is parallel or nearly parallel to.
    fn direction(&mut self, start: [f32; 3], end: [f32; 3]) -> [f32; 3] {
        let direction = [0, 1, 2].map(|axis| {
            let toward = (end[axis] - start[axis]).clamp(f32::MIN, f32::MAX);
            let flat = pick(self.random, &[0.0, -0.0, 1e-45, -1e-38, toward * 1e-9]);
            pick(self.random, &[toward, toward, toward, flat])
        });
        if direction == [0.0; 3] {
            [0.0, -1.0, 0.0]
        } else {
            direction
        }
    }

    fn nudged(&mut self, x: f32) -> f32 {
        pick(self.random, &[x.next_down(), x, x.next_up()])
    }
}
