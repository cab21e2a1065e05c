//! The walk: breadth first, so that each stage is a flat loop over a work list and can prefetch.
//!
//! ```text
//! root -> descend, level by level -+-> pages wholly inside ------------------------> copy
//!                                  +-> pages that planes cut -> sift -+-> inside ---> pick
//!                                                                     +-> doubtful -> settle
//! ```
//!
//! That is a plain view. One with more than planes leaves the last level of nodes for `visits`.
//!
//! The walk pauses two levels above the pages. What it has reached by then, its [`Plan`], tells how
//! much work is left, and can be finished in parts, one after another or side by side.

use std::mem;
use std::ops::Range;

use fearless_simd::Simd;
use linear_octree::layout::{Layout, Node};

use super::Sieve;
use super::nodes::{self, ByPlanes, Classifier, Frontier, Reached};
use super::pages::{self, Sifted};
use super::visits::Visits;
use crate::{Stats, View, Visible};

/// The levels of nodes that a plan leaves to its parts.
const LEVELS_LEFT: u32 = 2;

/// The work lists of one walk.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    frontiers: [Frontier; 2],
    sifted: Sifted,
    visits: Visits,
}

/// The top of a walk.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    frontier: Frontier,
    pub(crate) stats: Stats,
}

impl Plan {
    /// The nodes that it has reached. Some 2,000 objects lie below each.
    pub(crate) fn len(&self) -> usize {
        self.frontier.reached().len()
    }
}

#[inline(always)]
pub(super) fn plan<S: Simd>(
    simd: S,
    tree: Layout<'_>,
    view: &View,
    scratch: &mut Scratch,
    plan: &mut Plan,
) {
    let levels = tree.height.saturating_sub(LEVELS_LEFT);
    // The lists take turns, and the last turn must fall to the plan's.
    let mut lists = [&mut plan.frontier, &mut scratch.frontiers[0]];
    lists.rotate_left(levels as usize % 2);
    plan.stats = Stats::default();
    plan.stats.nodes_tested = if view.is_plain() {
        lists[0].start_at(tree.root, view.volume.tests());
        descend(
            simd,
            tree.nodes,
            &ByPlanes(simd, &view.volume),
            levels,
            lists,
        )
    } else {
        let sieve = Sieve::new(simd, tree, view);
        lists[0].start_at(tree.root, sieve.all_tests());
        descend(simd, tree.nodes, &sieve, levels, lists)
    };
}

/// Returns how many nodes were tested.
#[inline(always)]
fn descend<S: Simd>(
    simd: S,
    nodes: &[Node],
    classifier: &impl Classifier<S>,
    levels: u32,
    [mut reached, mut next]: [&mut Frontier; 2],
) -> usize {
    let mut tested = 0;
    for _ in 0..levels {
        tested += reached.reached().cut().len();
        nodes::descend(simd, nodes, classifier, reached.reached(), next);
        mem::swap(&mut reached, &mut next);
    }
    tested
}

/// The part of a plan that one call finishes.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    tree: Layout<'a>,
    view: &'a View,
    reached: Reached<'a>,
}

impl<'a> Part<'a> {
    pub(super) fn new(
        tree: Layout<'a>,
        view: &'a View,
        plan: &'a Plan,
        stretch: impl Fn(usize) -> Range<usize>,
    ) -> Self {
        let reached = plan.frontier.reached().part(stretch);
        Self {
            tree,
            view,
            reached,
        }
    }

    #[inline(always)]
    pub(super) fn finish_plain<S: Simd>(self, simd: S, scratch: &mut Scratch, out: &mut Visible) {
        let Part {
            tree,
            view,
            mut reached,
        } = self;
        let (volume, stats) = (&view.volume, &mut out.stats);
        for next in &mut scratch.frontiers[..tree.height.min(LEVELS_LEFT) as usize] {
            stats.nodes_tested += reached.cut().len();
            nodes::descend(simd, tree.nodes, &ByPlanes(simd, volume), reached, next);
            reached = next.reached();
        }
        let (sifted, ids) = (&mut scratch.sifted, &mut out.ids);
        pages::sift(simd, tree.pages, volume, reached, sifted);
        pages::pick(simd, tree.pages, &sifted.inside, ids);
        pages::copy(tree.pages, reached.inside, ids);
        stats.boxes_tested += pages::settle(simd, tree.pages, volume, &sifted.doubtful, ids);
        stats.pages_tested += reached.cut().len();
        stats.pages_copied += reached.inside.len();
    }

    #[inline(always)]
    pub(super) fn finish_filtered<S: Simd>(
        self,
        simd: S,
        scratch: &mut Scratch,
        out: &mut Visible,
    ) {
        let Part {
            tree,
            view,
            mut reached,
        } = self;
        let sieve = Sieve::new(simd, tree, view);
        for next in &mut scratch.frontiers[1..tree.height.min(LEVELS_LEFT) as usize] {
            out.stats.nodes_tested += reached.cut().len();
            nodes::descend(simd, tree.nodes, &sieve, reached, next);
            reached = next.reached();
        }
        out.stats.nodes_tested += reached.cut().len();
        scratch.visits.run(&sieve, reached, out);
    }
}
