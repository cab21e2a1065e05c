//! Bringing pages' bounds and sketches up to date with their boxes.
//!
//! A refit writes nothing outside its page, so pages can be shared among threads.

use fearless_simd::{Level, Simd, dispatch};

use crate::Aabb;
use crate::home::Home;
use crate::key::Key;
use crate::node::Fit;
use crate::node_arena::NodeArena;
use crate::ones::Ones;
use crate::padded::{Padded, is_bounded};
use crate::page::{CHUNK_PAGES, Chunk, PAGE_SLOTS, PageMut};
use crate::prefetch::{prefetch, prefetch_both_ends, prefetch_lines};
use crate::size::SizeClasses;
use crate::survey::Survey;
use crate::threads::Threads;

/// The pages that are worth a task of their own.
const GRAIN: usize = 512;

/// The pages to prefetch ahead.
const AHEAD: usize = 2;

/// What a refit reads besides its page.
pub(super) struct Refit<'a> {
    pub(super) level: Level,
    pub(super) nodes: &'a NodeArena,
    pub(super) classes: SizeClasses,
    /// New boxes, by id.
    pub(super) source: &'a [Aabb],
}

impl Refit<'_> {
    /// Refits `pages`, which rise, and lie in `chunks`. Those begin with the arena's `first`.
    pub(super) fn pages(
        &self,
        chunks: &mut [Box<Chunk>],
        first: usize,
        pages: &[u32],
        threads: Threads,
    ) {
        let chunk_of = |page: u32| page as usize / CHUNK_PAGES - first;
        if threads != Threads::One && pages.len() > GRAIN {
            let (left_chunks, right_chunks) = chunks.split_at_mut(chunk_of(pages[pages.len() / 2]));
            let split = left_chunks.len();
            let (left, right) =
                pages.split_at(pages.partition_point(|&page| chunk_of(page) < split));
            threads.join(
                || self.pages(left_chunks, first, left, threads),
                || self.pages(right_chunks, first + split, right, threads),
            );
            return;
        }
        dispatch!(self.level, simd => {
            let mut survey = Survey::new(simd);
            for (at, &page) in pages.iter().enumerate() {
                if let Some(&page) = pages.get(at + AHEAD) {
                    self.fetch(&chunks[chunk_of(page)].page_mut(page));
                }
                if !self.source.is_empty() {
                    let next = *pages.get(at + 1).unwrap_or(&page);
                    let coming = *chunks[chunk_of(next)].page_mut(next).ids;
                    self.gather(chunks[chunk_of(page)].page_mut(page), &coming);
                }
                self.page(&mut survey, chunks[chunk_of(page)].page_mut(page));
            }
        });
    }

    #[inline(always)]
    fn fetch(&self, page: &PageMut<'_>) {
        prefetch(page.state);
        prefetch(page.frame);
        prefetch_lines(page.boxes);
        prefetch_lines(page.sketch);
        if !self.source.is_empty() {
            prefetch_lines(page.ids);
        }
    }

    /// Copies a page's boxes from the source, while asking for those of the `coming` ids. One
    /// prefetch beside each copy is a fifth faster than all of them at once.
    #[inline(always)]
    fn gather(&self, page: PageMut<'_>, coming: &[u32; PAGE_SLOTS]) {
        let ids = &page.ids[..page.state.len()];
        for ((aabb, &id), &coming) in page.boxes.iter_mut().zip(ids).zip(coming) {
            if let Some(coming) = self.source.get(coming as usize) {
                prefetch_both_ends(coming);
            }
            if let Some(new) = self.source.get(id as usize) {
                *aabb = *new;
            }
        }
        let rest = coming[ids.len()..].iter();
        (rest.filter_map(|&id| self.source.get(id as usize))).for_each(prefetch_both_ends);
    }

    /// Leaves a page as it should be once its leavers have gone.
    #[inline(always)]
    fn page<S: Simd>(&self, survey: &mut Survey<S>, page: PageMut<'_>) {
        let mut slots = u64::MAX.unbounded_shr((PAGE_SLOTS - page.state.len()) as u32);
        let (mut newcomers, mut is_sorted_out) = (Padded::EMPTY, false);
        let fit = loop {
            if slots == 0 {
                page.state.home = Home::NOWHERE;
                return page.state.set_fit(Fit::EMPTY);
            }
            let (hull, fit) = survey.measure(page.boxes, slots);
            if is_sorted_out || page.state.home.holds(&hull) {
                break fit;
            }
            let outside = survey.outside(&page.state.home) & slots;
            (page.state.leavers, newcomers) = self.sort_out(&page, outside);
            if page.state.leavers == 0 {
                break fit;
            }
            (slots, is_sorted_out) = (slots & !page.state.leavers, true);
        };
        page.state.set_fit(fit);
        page.state.home.follow(fit.bounds, newcomers);
        *page.frame = page.state.home.frame();
        survey.sketch(page.frame, page.sketch);
    }

    /// Of the objects in some slots: those that belong elsewhere, and the box around the others.
    fn sort_out(&self, page: &PageMut<'_>, slots: u64) -> (u64, Padded) {
        let seat = page.state.seat.expect("a page with objects has a parent");
        let keys = self.nodes.keys_of(seat);
        let (mut leavers, mut stayers) = (0, Padded::EMPTY);
        for slot in Ones(slots) {
            let aabb = &page.boxes[slot];
            if is_bounded(aabb) && keys.contains(&Key::new(aabb, page.ids[slot], self.classes)) {
                stayers = stayers.union(Padded::new(aabb));
            } else {
                leavers |= 1 << slot;
            }
        }
        (leavers, stayers)
    }
}
