//! The bottom of the walk for a region: from pages to ids.
//!
//! ```text
//! pages wholly inside -------------------------> copy
//! pages that are cut --> sketch -+-> sure -----> pick
//!                                +-> in doubt -> settle
//! ```

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};

use super::batch::{LIST_ITEMS, List, Outbox};
use super::shape::{Shape, Verdicts};
use super::{Scope, in_twos};
use crate::layout::{
    FANOUT, PAGE_SLOTS, PageLink, prefetch, prefetch_both_ends, prefetch_lines, prefetched,
};
use crate::ones::Ones;
use crate::pack::pack;

/// The pages to prefetch ahead. The lists are short, and a longer lead only stalls at their start.
const AHEAD: usize = 6;

/// The pages that a walk has reached and not yet read.
pub(super) struct Harvest {
    /// Links to those that lie wholly inside the region.
    whole: List<u32>,
    /// Links to those that its edge cuts.
    cut: List<u32>,
    /// For each of `cut`, the rows of its sketch that matter.
    rows: List<u32>,
}

impl Harvest {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            whole: List::new(),
            cut: List::new(),
            rows: List::new(),
        }
    }

    /// Whether another node's pages might not fit.
    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.whole.len().max(self.cut.len()) + FANOUT > LIST_ITEMS
    }

    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, links: u32x8<S>, touched: mask32x8<S>, rows: u32x8<S>) {
        let is_whole = rows.simd_eq(0);
        self.whole.push_lanes(links, touched & is_whole);
        self.cut.push_lanes(links, touched & !is_whole);
        self.rows.push_lanes(rows, touched & !is_whole);
    }

    /// Sends the ids of the objects that touch `shape`, and empties the lists.
    #[inline(always)]
    pub(super) fn drain<S: Simd, T: Shape>(
        &mut self,
        simd: S,
        scope: &Scope<'_>,
        shape: &T,
        out: &mut Outbox<'_, u32>,
    ) -> ControlFlow<()> {
        let page = |link: PageLink| scope.tree.pages.get(link.page());
        let fetch_ids = |link: PageLink| {
            prefetch_lines(page(link).ids);
            scope.prefetch_slots(link);
        };
        let cut = prefetched(
            links(&self.cut).zip(&*self.rows),
            AHEAD,
            #[inline(always)]
            |(link, &rows)| {
                prefetch(page(link).frame);
                T::prefetch_rows(page(link).sketch, rows);
                fetch_ids(link);
            },
        );
        let whole = prefetched(links(&self.whole), AHEAD, fetch_ids);

        let (mut doubtful_pages, mut doubts) = (List::new(), List::new());
        // Picking runs a page behind, so that it fills the wait for the next verdicts.
        let mut unpicked = None;
        for (link, &rows) in cut {
            let slots = scope.slots(simd, link);
            let Verdicts { possible, sure } = shape.judge(simd, page(link), rows);
            let doubtful = possible & !sure & slots;
            doubtful_pages.push_if(doubtful != 0, link.0);
            doubts.push_if(doubtful != 0, doubtful);
            if let Some((ids, slots)) = unpicked.replace((page(link).ids, sure & slots)) {
                pick(simd, ids, slots, out)?;
            }
        }
        for (link, &slots) in links(&doubtful_pages).zip(&*doubts) {
            for slot in in_twos(slots).next().unwrap_or_default() {
                prefetch_both_ends(&page(link).boxes[slot]);
            }
        }
        if let Some((ids, slots)) = unpicked {
            pick(simd, ids, slots, out)?;
        }

        for link in whole {
            if scope.is_filtered() {
                pick(simd, page(link).ids, scope.slots(simd, link), out)?;
            } else {
                let window = out.room_for(PAGE_SLOTS)?.window::<PAGE_SLOTS>(link.count());
                window.copy_from_slice(page(link).ids);
            }
        }

        for (link, &slots) in links(&doubtful_pages).zip(&*doubts) {
            let (page, out) = (page(link), out.room_for(PAGE_SLOTS)?);
            for slot in Ones(slots) {
                out.push_if(shape.touches(&page.boxes[slot]), page.ids[slot]);
            }
        }
        self.whole.clear();
        self.cut.clear();
        self.rows.clear();
        ControlFlow::Continue(())
    }
}

#[inline(always)]
fn links(list: &[u32]) -> impl Iterator<Item = PageLink> + Clone {
    list.iter().copied().map(PageLink)
}

/// Sends the ids in some of a page's slots.
#[inline(always)]
fn pick<S: Simd>(
    simd: S,
    ids: &[u32; PAGE_SLOTS],
    slots: u64,
    out: &mut Outbox<'_, u32>,
) -> ControlFlow<()> {
    let count = slots.count_ones() as usize;
    pack(simd, ids, slots, out.room_for(PAGE_SLOTS)?.window(count));
    ControlFlow::Continue(())
}
