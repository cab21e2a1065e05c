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

use fearless_simd::dispatch;
use linear_octree::layout::Layout;

use super::Backend;
use super::nodes::{self, ByPlanes, Frontier, Reached};
use super::pages::Sifted;
use super::sieve::{Sieve, all_tests};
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

/// One view's walk of one tree.
pub(crate) struct Walk<'a> {
    backend: Backend,
    tree: Layout<'a>,
    view: &'a View,
    is_plain: bool,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(backend: Backend, tree: Layout<'a>, view: &'a View) -> Self {
        let is_plain = view.is_plain();
        Self {
            backend,
            tree,
            view,
            is_plain,
        }
    }

    pub(crate) fn plan(&self, scratch: &mut Scratch, plan: &mut Plan) {
        let levels = self.tree.height.saturating_sub(LEVELS_LEFT);
        // The lists take turns, and the last turn must fall to the plan's.
        let (mut reached, mut next) = (&mut plan.frontier, &mut scratch.frontiers[0]);
        if levels % 2 == 1 {
            mem::swap(&mut reached, &mut next);
        }
        reached.start_at(self.tree.root, all_tests(&self.tree, self.view));
        plan.stats = Stats::default();
        for _ in 0..levels {
            self.descend(reached.reached(), next, &mut plan.stats);
            mem::swap(&mut reached, &mut next);
        }
    }

    /// Finishes a part of a plan: the given stretch of each of its lists.
    pub(crate) fn finish(
        &self,
        plan: &Plan,
        stretch: impl Fn(usize) -> Range<usize>,
        scratch: &mut Scratch,
        out: &mut Visible,
    ) {
        let Scratch {
            frontiers,
            sifted,
            visits,
        } = scratch;
        let mut reached = plan.frontier.reached().part(stretch);
        let levels = self.tree.height.min(LEVELS_LEFT) - u32::from(!self.is_plain);
        for next in &mut frontiers[..levels as usize] {
            self.descend(reached, next, &mut out.stats);
            reached = next.reached();
        }
        let (level, tree, view) = (self.backend.token(), self.tree, self.view);
        if self.is_plain {
            dispatch!(level, simd => sifted.run(simd, tree.pages, &view.volume, reached, out));
        } else {
            dispatch!(level, simd => visits.run(&Sieve::new(simd, tree, view), reached, out));
            visits.survey(&tree, view, &mut out.survey);
        }
    }

    fn descend(&self, from: Reached<'_>, to: &mut Frontier, stats: &mut Stats) {
        let (level, nodes, view) = (self.backend.token(), self.tree.nodes, self.view);
        stats.nodes_tested += from.cut().len();
        if self.is_plain {
            dispatch!(level, simd => nodes::descend(simd, nodes, &ByPlanes(simd, &view.volume), from, to));
        } else {
            dispatch!(level, simd => nodes::descend(simd, nodes, &Sieve::new(simd, self.tree, view), from, to));
        }
    }
}
