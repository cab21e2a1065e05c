//! The walk for a region: breadth first, so that it can prefetch, but a batch at a time, so that its
//! lists fit on the stack.
//!
//! ```text
//! nodes -> ... -> nodes -+-> pages wholly inside ------------------------> copy
//!                        +-> pages that are cut -> sift --+-> sure ------> pick
//!                                                         +-> in doubt --> exact test
//! ```

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask32x8, u32x8};

use super::batch::{Batch, Outbox};
use super::shape::{Shape, Verdicts};
use super::steps::ROWS;
use super::{Scope, Sink};
use crate::layout::{
    FANOUT, Node, PAGE_SLOTS, Page, PageLink, prefetch, prefetch_both_ends, prefetch_lines,
    prefetched,
};
use crate::page::slots_of;

/// The nodes that are opened together.
const BATCH: usize = 16;

/// The children of such a batch.
type List<T> = Batch<T, { BATCH * FANOUT }>;

/// The pages to prefetch ahead.
const AHEAD: usize = 16;

/// Hands `sink` the id of every object that touches `shape`.
pub(in crate::query) fn gather(
    scope: &Scope<'_>,
    shape: &impl Shape,
    sink: Sink<'_, u32>,
) -> ControlFlow<()> {
    let mut walk = Gather::new(scope, shape, sink);
    for (_, id, aabb) in scope.unbounded(0) {
        walk.out.room_for(1)?.push_if(shape.touches(aabb), id);
    }
    walk.finish()
}

/// As [`gather`], but for the unbounded objects.
pub(super) fn gather_bounded(
    scope: &Scope<'_>,
    shape: &impl Shape,
    sink: Sink<'_, u32>,
) -> ControlFlow<()> {
    Gather::new(scope, shape, sink).finish()
}

/// Objects too close to the region's edge for a sketch to tell.
struct Doubts {
    pages: List<u32>,
    /// For each of `pages`, a bit for each such slot, and at least one.
    slots: List<u64>,
}

impl Doubts {
    #[inline(always)]
    fn iter<'a>(&self, scope: &Scope<'a>) -> impl Iterator<Item = (Page<'a>, u64)> {
        let pages = self.pages.iter().map(|&page| scope.tree.pages.get(page));
        pages.zip(self.slots.iter().copied())
    }
}

struct Gather<'a, T> {
    scope: &'a Scope<'a>,
    shape: &'a T,
    out: Outbox<'a, u32>,
}

impl<'a, T: Shape> Gather<'a, T> {
    #[inline(always)]
    fn new(scope: &'a Scope<'a>, shape: &'a T, sink: Sink<'a, u32>) -> Self {
        let out = Outbox::new(sink);
        Self { scope, shape, out }
    }

    #[inline(always)]
    fn finish(&mut self) -> ControlFlow<()> {
        let tree = &self.scope.tree;
        dispatch!(tree.level, simd => self.open(simd, &[tree.root], tree.height))?;
        self.out.flush()
    }

    /// Searches below some nodes of one height.
    fn open<S: Simd>(&mut self, simd: S, nodes: &[u32], height: u32) -> ControlFlow<()> {
        simd.vectorize(
            #[inline(always)]
            || {
                for batch in nodes.chunks(BATCH) {
                    if height == 1 {
                        self.open_lowest(simd, batch)?;
                        continue;
                    }
                    let mut children = List::new();
                    for &index in batch {
                        let (_, links, touched) = self.test(simd, index);
                        children.push_lanes(links, touched);
                    }
                    children
                        .iter()
                        .for_each(|&link| self.scope.prefetch_node(link));
                    self.open(simd, &children, height - 1)?;
                }
                ControlFlow::Continue(())
            },
        )
    }

    /// A node, its links, and which of them to follow.
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, index: u32) -> (&'a Node, u32x8<S>, mask32x8<S>) {
        let node = &self.scope.tree.nodes[index as usize];
        let touched = self.shape.touches_children(simd, node) & self.scope.children(simd, index);
        (node, u32x8::load_array_ref(simd, &node.links), touched)
    }

    /// Searches the pages of up to [`BATCH`] nodes.
    #[inline(always)]
    fn open_lowest<S: Simd>(&mut self, simd: S, nodes: &[u32]) -> ControlFlow<()> {
        let (mut whole, mut cut, mut cut_rows) = (List::new(), List::new(), List::new());
        for &index in nodes {
            let (node, links, touched) = self.test(simd, index);
            let rows = self.shape.rows_to_test(simd, node);
            let is_whole = rows.simd_eq(0);
            whole.push_lanes(links, touched & is_whole);
            cut.push_lanes(links, touched & !is_whole);
            cut_rows.push_lanes(rows, touched & !is_whole);
        }

        let mut doubts = Doubts {
            pages: List::new(),
            slots: List::new(),
        };
        self.sift(simd, &cut, &cut_rows, &mut doubts)?;
        // A page seldom has more than two in doubt, and a loop over them would be mispredicted.
        for (page, slots) in doubts.iter(self.scope) {
            prefetch_both_ends(&page.boxes[slots.trailing_zeros() as usize % PAGE_SLOTS]);
            prefetch_both_ends(&page.boxes[(slots | 1).ilog2() as usize]);
        }
        self.copy(simd, &whole)?;
        for (page, slots) in doubts.iter(self.scope) {
            let out = self.out.room_for(PAGE_SLOTS)?;
            for slot in slots_of(slots) {
                out.push_if(self.shape.touches(&page.boxes[slot]), page.ids[slot]);
            }
        }
        ControlFlow::Continue(())
    }

    /// Sends what the sketches of some cut pages are sure of, and notes what they leave in doubt.
    #[inline(always)]
    fn sift<S: Simd>(
        &mut self,
        simd: S,
        links: &[u32],
        rows: &[u32],
        doubts: &mut Doubts,
    ) -> ControlFlow<()> {
        let (scope, pages) = (self.scope, self.scope.tree.pages);
        let cut = links.iter().copied().map(PageLink).zip(rows);
        let cut = prefetched(cut, AHEAD, |(link, &rows)| {
            let page = pages.get(link.page());
            prefetch(page.frame);
            slots_of(rows.into()).for_each(|lane| prefetch(&page.sketch[ROWS[lane]]));
            prefetch_lines(page.ids);
            scope.prefetch_slots(link);
        });
        for (link, &rows) in cut {
            let (page, slots) = (pages.get(link.page()), scope.slots(simd, link));
            let Verdicts { possible, sure } = self.shape.judge(simd, page, rows);
            let doubtful = possible & !sure & slots;
            doubts.pages.push_if(doubtful != 0, link.page());
            doubts.slots.push_if(doubtful != 0, doubtful);
            self.pick(simd, page, sure & slots)?;
        }
        ControlFlow::Continue(())
    }

    /// Sends the admitted ids of some pages that are wholly inside.
    #[inline(always)]
    fn copy<S: Simd>(&mut self, simd: S, links: &[u32]) -> ControlFlow<()> {
        let (scope, pages) = (self.scope, self.scope.tree.pages);
        let whole = prefetched(links.iter().copied().map(PageLink), AHEAD, |link| {
            prefetch_lines(pages.get(link.page()).ids);
            scope.prefetch_slots(link);
        });
        for link in whole {
            let page = pages.get(link.page());
            if scope.is_filtered() {
                self.pick(simd, page, scope.slots(simd, link))?;
            } else {
                let window = self
                    .out
                    .room_for(PAGE_SLOTS)?
                    .window::<PAGE_SLOTS>(link.count());
                window.copy_from_slice(page.ids);
            }
        }
        ControlFlow::Continue(())
    }

    /// Sends the ids in some of a page's slots.
    #[inline(always)]
    fn pick<S: Simd>(&mut self, simd: S, page: Page<'_>, slots: u64) -> ControlFlow<()> {
        let out = self.out.room_for(PAGE_SLOTS)?;
        let window = out.window::<PAGE_SLOTS>(slots.count_ones() as usize);
        let lanes = S::u32s::LEN;
        for vector in 0..PAGE_SLOTS / lanes {
            let first = vector * lanes;
            let ids = S::u32s::from_slice(simd, &page.ids[first..][..lanes]);
            let picked = ids.compress(S::mask32s::from_bitmask(simd, slots >> first));
            let before = (slots & !(u64::MAX << first)).count_ones() as usize;
            picked.store_slice(&mut window[before..][..lanes]);
        }
        ControlFlow::Continue(())
    }
}
