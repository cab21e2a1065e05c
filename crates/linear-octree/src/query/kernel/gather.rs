//! The walk for a region: breadth first, so that it can prefetch, but a batch at a time, so that its
//! lists fit on the stack.
//!
//! ```text
//! nodes -> ... -> nodes -+-> pages wholly inside ------------------------> copy
//!                        +-> pages that are cut -> judge -+-> sure ------> pick
//!                                                         +-> possible --> settle
//! ```

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask32x8, u32x8};

use super::batch::{Batch, Outbox};
use super::steps::ROWS;
use super::{Scope, Sink};
use crate::Aabb;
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

/// A region, as the walk tests it.
pub(in crate::query) trait Shape {
    /// The test that has the last word.
    fn touches(&self, aabb: &Aabb) -> bool;

    /// The children that may hold an object that it touches. No free slot is among them.
    fn touches_children<S: Simd>(&self, simd: S, node: &Node) -> mask32x8<S>;

    /// For each child, a bit for each row of a sketch that [`Shape::judge`] needs. There is none if
    /// the child is wholly inside.
    fn rows_to_test<S: Simd>(&self, simd: S, node: &Node) -> u32x8<S>;

    /// What the sketch says of a page's objects.
    fn judge<S: Simd>(&self, simd: S, page: Page<'_>, rows: u32) -> Verdicts;
}

/// A bit for each of a page's slots, free ones included.
#[derive(Clone, Copy, Default)]
pub(in crate::query) struct Verdicts {
    /// Those that may touch the region.
    pub(super) possible: u64,
    /// Those of them that do.
    pub(super) sure: u64,
}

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

        let (scope, pages) = (self.scope, self.scope.tree.pages);
        let cut = cut.iter().map(|&link| PageLink(link)).zip(&*cut_rows);
        let cut = prefetched(cut, AHEAD, |(link, &rows)| {
            let page = pages.get(link.page());
            prefetch(page.frame);
            slots_of(rows.into()).for_each(|lane| prefetch(&page.sketch[ROWS[lane]]));
            prefetch_lines(page.ids);
            scope.prefetch_slots(link);
        });
        let mut doubts = List::new();
        for (link, &rows) in cut {
            let (page, slots) = (pages.get(link.page()), scope.slots(simd, link));
            let Verdicts { possible, sure } = self.shape.judge(simd, page, rows);
            let doubtful = possible & !sure & slots;
            slots_of(doubtful).for_each(|slot| prefetch_both_ends(&page.boxes[slot]));
            doubts.push_if(doubtful != 0, (link.page(), doubtful));
            self.pick(simd, page, sure & slots)?;
        }

        let whole = prefetched(whole.iter().map(|&link| PageLink(link)), AHEAD, |link| {
            prefetch_lines(pages.get(link.page()).ids);
            scope.prefetch_slots(link);
        });
        for link in whole {
            let page = pages.get(link.page());
            if scope.is_filtered() {
                self.pick(simd, page, scope.slots(simd, link))?;
            } else {
                *self.out.room_for(PAGE_SLOTS)?.window(link.count()) = *page.ids;
            }
        }

        for &(page, slots) in &*doubts {
            let (page, out) = (pages.get(page), self.out.room_for(PAGE_SLOTS)?);
            for slot in slots_of(slots) {
                out.push_if(self.shape.touches(&page.boxes[slot]), page.ids[slot]);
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
