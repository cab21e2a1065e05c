//! Puts runs of triangles in spatial order, by halving their space until each part is good enough.

use std::ops::Range;

use glam::Vec3A;
use octacull::Aabb;

/// What is known of some triangles without looking at them again.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    min: Vec3A,
    max: Vec3A,
    pub(super) triangles: u32,
    /// The sum of the triangles' own sizes.
    pub(super) sizes: f32,
}

impl Extent {
    pub(super) const EMPTY: Self = Self {
        min: Vec3A::INFINITY,
        max: Vec3A::NEG_INFINITY,
        triangles: 0,
        sizes: 0.0,
    };

    #[inline]
    pub(super) fn of([a, b, c]: [[f32; 3]; 3]) -> Self {
        let (a, b, c) = (Vec3A::from(a), Vec3A::from(b), Vec3A::from(c));
        let (min, max) = (a.min(b).min(c), a.max(b).max(c));
        Self {
            min,
            max,
            triangles: 1,
            sizes: (max - min).element_sum(),
        }
    }

    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            triangles: self.triangles + other.triangles,
            sizes: self.sizes + other.sizes,
        }
    }

    /// How much is drawn in vain if the triangles are culled as one.
    ///
    /// A random plane cuts a box with a chance in proportion to the sum of its sides, its size. So
    /// each triangle is kept needlessly in proportion to how far the common size exceeds its own.
    #[inline]
    pub(super) fn waste(self) -> f32 {
        self.triangles as f32 * (self.max - self.min).element_sum() - self.sizes
    }

    pub(super) fn aabb(self) -> Aabb {
        Aabb::new(self.min, self.max)
    }

    #[inline]
    fn centre(self) -> Vec3A {
        midpoint(self.min, self.max)
    }
}

/// Triangles that follow one another in their buffer, and stay together.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) first: u32,
    pub(super) extent: Extent,
}

impl Run {
    pub(super) fn triangles(&self) -> Range<u32> {
        self.first..self.first + self.extent.triangles
    }
}

/// Reorders `runs`, and hands out in spatial order the largest groups that `fit`, or else lone runs.
///
/// Each cut halves the longest side around the centres, so f32's range bounds the depth.
pub(super) fn split(
    runs: &mut [Run],
    fit: impl Fn(Extent) -> bool,
    mut emit: impl FnMut(&[Run], Extent),
) {
    let mut later = Vec::new();
    let mut next = Some(runs).filter(|runs| !runs.is_empty());
    while let Some(runs) = next {
        let mut extent = Extent::EMPTY;
        let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        for run in &*runs {
            let centre = run.extent.centre();
            extent = extent.union(run.extent);
            (low, high) = (low.min(centre), high.max(centre));
        }
        if runs.len() == 1 || fit(extent) {
            emit(runs, extent);
            next = later.pop();
        } else {
            let axis = (high - low).max_position();
            let border = midpoint(low, high)[axis];
            let below = partition(runs, |run| run.extent.centre()[axis] < border);
            // Centres that coincide, or nearly, cannot be told apart.
            let is_stuck = below == 0 || below == runs.len();
            let cut = if is_stuck { runs.len() / 2 } else { below };
            let (first, second) = runs.split_at_mut(cut);
            later.push(second);
            next = Some(first);
        }
    }
}

/// Moves the chosen runs to the front, with no branch on the choice, and counts them.
fn partition(runs: &mut [Run], is_chosen: impl Fn(&Run) -> bool) -> usize {
    let mut chosen = 0;
    for at in 0..runs.len() {
        let step = usize::from(is_chosen(&runs[at]));
        runs.swap(chosen, at);
        chosen += step;
    }
    chosen
}

/// Cannot overflow.
#[inline]
fn midpoint(a: Vec3A, b: Vec3A) -> Vec3A {
    a * 0.5 + b * 0.5
}
