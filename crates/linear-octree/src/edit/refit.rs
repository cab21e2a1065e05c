//! Bringing pages' bounds and sketches up to date with their boxes.
//!
//! A refit writes nothing outside its page, so pages can be shared among threads.

use fearless_simd::{Level, Simd, dispatch};

use crate::Aabb;
use crate::key::Key;
use crate::node_arena::NodeArena;
use crate::padded::{Padded, is_bounded};
use crate::page::{CHUNK_PAGES, Chunk, PAGE_SLOTS, PageMut, slots_of};
use crate::prefetch::{prefetch, prefetch_both_ends, prefetch_lines};
use crate::size::SizeClasses;
use crate::sketch::Frame;
use crate::survey::Survey;
use crate::threads::Threads;

/// The pages that are worth a task of their own.
const GRAIN: usize = 1024;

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
            for (at, &page) in pages.iter().enumerate() {
                if let Some(&page) = pages.get(at + AHEAD) {
                    self.fetch(&chunks[chunk_of(page)].page_mut(page));
                }
                if let Some(&page) = pages.get(at + 1) {
                    self.fetch_sources(&chunks[chunk_of(page)].page_mut(page));
                }
                self.page(simd, chunks[chunk_of(page)].page_mut(page));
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

    #[inline(always)]
    fn fetch_sources(&self, page: &PageMut<'_>) {
        if !self.source.is_empty() {
            let ids = &page.ids[..page.state.len()];
            (ids.iter().filter_map(|&id| self.source.get(id as usize)))
                .for_each(prefetch_both_ends);
        }
    }

    #[inline(always)]
    fn page<S: Simd>(&self, simd: S, page: PageMut<'_>) {
        let len = page.state.len();
        page.state.leavers = 0;
        if len == 0 {
            return;
        }
        if !self.source.is_empty() {
            for (aabb, &id) in page.boxes.iter_mut().zip(&page.ids[..len]) {
                *aabb = *self.source.get(id as usize).unwrap_or(aabb);
            }
        }
        let survey = Survey::new(simd, page.boxes, len);
        let outside = survey.outside(&page.state.home) & u64::MAX >> (PAGE_SLOTS - len);
        let mut newcomers = Padded::EMPTY;
        if outside != 0 {
            (page.state.leavers, newcomers) = self.sort_out(&page, outside);
            if page.state.leavers != 0 {
                return;
            }
        }
        let fit = survey.fit();
        page.state.set_fit(fit);
        page.state.home.follow(fit.bounds, newcomers);
        *page.frame = Frame::around(fit.bounds);
        survey.sketch(page.frame, page.sketch);
    }

    /// Of the objects in some slots: those that belong elsewhere, and the box around the others.
    fn sort_out(&self, page: &PageMut<'_>, slots: u64) -> (u64, Padded) {
        let seat = page.state.seat.expect("a page with objects has a parent");
        let keys = self.nodes.keys_of(seat);
        let (mut leavers, mut stayers) = (0, Padded::EMPTY);
        for slot in slots_of(slots) {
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
