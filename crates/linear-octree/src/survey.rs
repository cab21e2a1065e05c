//! Measuring a page's boxes in vectors.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};

use crate::Aabb;
use crate::home::Home;
use crate::node::Fit;
use crate::padded::{PADDING, Padded};
use crate::page::PAGE_SLOTS;
use crate::rows::Row;
use crate::size::exponent;
use crate::sketch::{Frame, HALF_STEPS, Sketch};

const LANES: usize = 8;
const GROUPS: usize = PAGE_SLOTS / LANES;

/// Eight boxes, a vector for each coordinate.
#[derive(Clone, Copy)]
struct Group<S: Simd> {
    min: [f32x8<S>; 3],
    max: [f32x8<S>; 3],
}

/// A page's boxes, a lane each. Free slots repeat the first box, so they change no extreme.
pub(crate) struct Survey<S: Simd> {
    simd: S,
    groups: [Group<S>; GROUPS],
    /// The box around them all, not padded.
    hull: Aabb,
    /// The least and the greatest squared diagonal.
    diagonals: [f32; 2],
}

impl<S: Simd> Survey<S> {
    /// Measures the first `len` boxes: at least one.
    #[inline(always)]
    pub(crate) fn new(simd: S, boxes: &[Aabb; PAGE_SLOTS], len: usize) -> Self {
        let first = Group {
            min: boxes[0].min().map(|x| f32x8::splat(simd, x)),
            max: boxes[0].max().map(|x| f32x8::splat(simd, x)),
        };
        let (mut groups, mut hull) = ([first; GROUPS], first);
        let mut diagonals = [f32::INFINITY, 0.0].map(|x| f32x8::splat(simd, x));
        let mut slots = i32x8::from_fn(simd, |lane| lane as i32);
        for (group, boxes) in groups.iter_mut().zip(boxes.as_chunks::<LANES>().0) {
            let is_used = slots.simd_lt(len as i32);
            slots += LANES as i32;
            let mut diagonal = f32x8::splat(simd, 0.0);
            for axis in 0..3 {
                let min = f32x8::from_fn(simd, |lane| boxes[lane].min()[axis]);
                let max = f32x8::from_fn(simd, |lane| boxes[lane].max()[axis]);
                let min = is_used.select(min, first.min[axis]);
                let max = is_used.select(max, first.max[axis]);
                (group.min[axis], group.max[axis]) = (min, max);
                hull.min[axis] = hull.min[axis].min(min);
                hull.max[axis] = hull.max[axis].max(max);
                diagonal += (max - min) * (max - min);
            }
            diagonals = [diagonals[0].min(diagonal), diagonals[1].max(diagonal)];
        }
        let (min, max) = (hull.min, hull.max);
        Self {
            simd,
            groups,
            hull: Aabb::new(
                [
                    min[0].reduce_min(),
                    min[1].reduce_min(),
                    min[2].reduce_min(),
                ],
                [
                    max[0].reduce_max(),
                    max[1].reduce_max(),
                    max[2].reduce_max(),
                ],
            ),
            diagonals: [diagonals[0].reduce_min(), diagonals[1].reduce_max()],
        }
    }

    /// A bit for each slot, free ones included, whose box sticks out of `home`.
    #[inline(always)]
    pub(crate) fn outside(&self, home: &Home) -> u64 {
        let (min, max) = (self.hull.min(), self.hull.max());
        let is_inside = |axis: usize| (home.min[axis] <= min[axis]) & (max[axis] <= home.max[axis]);
        if is_inside(0) & is_inside(1) & is_inside(2) {
            return 0;
        }
        let mut slots = 0;
        for (number, Group { min, max }) in self.groups.iter().enumerate() {
            let mut is_out = min[0].simd_lt(home.min[0]) | max[0].simd_gt(home.max[0]);
            for axis in 1..3 {
                is_out |= min[axis].simd_lt(home.min[axis]) | max[axis].simd_gt(home.max[axis]);
            }
            slots |= is_out.to_bitmask() << (number * LANES);
        }
        slots
    }

    /// What the page's parent holds of it. The boxes must be bounded.
    #[inline(always)]
    pub(crate) fn fit(&self) -> Fit {
        let [least_size, greatest_size] = self.diagonals.map(|squared| exponent(squared) as u8);
        Fit {
            // Padding is monotonic, so this is the union of the padded boxes.
            bounds: Padded::new(&self.hull),
            least_size,
            greatest_size,
        }
    }

    /// Writes the whole steps from each face of the frame in to the same face of each padded box.
    /// Rounding moves each by less than 2^-14 of a step.
    #[inline(always)]
    pub(crate) fn sketch(&self, frame: &Frame, sketch: &mut Sketch) {
        let (low, high) = self.groups.split_at(GROUPS / 2);
        for axis in 0..3 {
            let centre = f32x8::splat(self.simd, frame.centre[axis]);
            let mut min_lanes = [u32x8::splat(self.simd, 0); GROUPS / 2];
            let mut max_lanes = min_lanes;
            for (byte, groups) in [low, high].into_iter().enumerate() {
                for (at, group) in groups.iter().enumerate() {
                    let (min, max) = (group.min[axis], group.max[axis]);
                    let min = (min - min.abs() * PADDING - centre) * frame.scale + HALF_STEPS;
                    let max = (centre - (max + max.abs() * PADDING)) * frame.scale + HALF_STEPS;
                    min_lanes[at] |= min.to_int::<i32x8<S>>().cast_unsigned() << (8 * byte as u32);
                    max_lanes[at] |= max.to_int::<i32x8<S>>().cast_unsigned() << (8 * byte as u32);
                }
            }
            for (row, [a, b, c, d]) in [(Row::MIN[axis], min_lanes), (Row::MAX[axis], max_lanes)] {
                let (front, back) = sketch[row].split_at_mut(2 * LANES);
                a.relaxed_narrow(b).store_slice(front);
                c.relaxed_narrow(d).store_slice(back);
            }
        }
    }
}
