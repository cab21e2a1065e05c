//! Moving ids from pages to the output.
//!
//! How many of a page's four lines of ids are wanted is anybody's guess, and a wrong guess costs
//! more than a copy. So four lines are always moved, and an unwanted one is read from the address
//! of a wanted one: no branch, and no needless cache miss.

use fearless_simd::prelude::*;
use linear_octree::layout::{PAGE_SLOTS, PageLink, Pages};

use super::List;
use super::prefetch::{prefetch, prefetched};

const AHEAD: usize = 32;
const LINE_SLOTS: usize = 16;
const LINES: usize = PAGE_SLOTS / LINE_SLOTS;

/// Some of a page's objects, a bit for each slot.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Picks {
    pub(super) page: u32,
    pub(super) slots: u64,
}

/// The lowest and highest of some slots, of which there is at least one.
#[inline(always)]
pub(super) fn first_and_last(slots: u64) -> [usize; 2] {
    [slots.trailing_zeros(), slots.leading_zeros() ^ 63].map(|slot| slot as usize % PAGE_SLOTS)
}

/// The first slot of each line to read, if those from `first` to `last` are wanted.
#[inline(always)]
fn lines_to_read([first, last]: [usize; 2]) -> [usize; LINES] {
    let [first, last] = [first, last].map(|slot| slot & (PAGE_SLOTS - LINE_SLOTS));
    [
        first,
        LINE_SLOTS.max(first).min(last),
        (2 * LINE_SLOTS).max(first).min(last),
        last,
    ]
}

/// Appends every id of the linked pages.
#[inline(always)]
pub(super) fn copy(pages: &Pages, links: &[u32], out: &mut List<u32>) {
    let mut out = out.append(links.len() * PAGE_SLOTS);
    let links = links.iter().map(|&link| PageLink(link));
    let lines = |link: PageLink| lines_to_read([0, link.count() - 1]);
    let links = prefetched(
        links,
        AHEAD,
        #[inline(always)]
        |link| {
            let ids = pages.get(link.page()).ids;
            for first in lines(link) {
                prefetch(&ids[first]);
            }
        },
    );
    for link in links {
        let ids = pages.get(link.page()).ids;
        let (window, _) = out
            .window::<PAGE_SLOTS>(link.count())
            .as_chunks_mut::<LINE_SLOTS>();
        for (line, first) in window.iter_mut().zip(lines(link)) {
            line.copy_from_slice(&ids[first..][..LINE_SLOTS]);
        }
    }
}

/// Appends the picked ids.
#[inline(always)]
pub(super) fn pick<S: Simd>(simd: S, pages: &Pages, picks: &[Picks], out: &mut List<u32>) {
    let lanes = S::u32s::LEN;
    let mut out = out.append(picks.len() * PAGE_SLOTS);
    let picks = prefetched(
        picks.iter(),
        AHEAD,
        #[inline(always)]
        |picks| {
            let ids = pages.get(picks.page).ids;
            for first in lines_to_read(first_and_last(picks.slots)) {
                prefetch(&ids[first]);
            }
        },
    );
    for &Picks { page, slots } in picks {
        let (ids, lines) = (pages.get(page).ids, lines_to_read(first_and_last(slots)));
        let window = out.window::<PAGE_SLOTS>(slots.count_ones() as usize);
        for vector in 0..PAGE_SLOTS / lanes {
            let slot = vector * lanes;
            let ids = S::u32s::from_slice(
                simd,
                &ids[lines[slot / LINE_SLOTS] + slot % LINE_SLOTS..][..lanes],
            );
            let picked = ids.compress(S::mask32s::from_bitmask(simd, slots >> slot));
            let before = (slots & !(u64::MAX << slot)).count_ones() as usize;
            picked.store_slice(&mut window[before..][..lanes]);
        }
    }
}
