//! The pages that planes cut: first by their sketches, then by the few exact boxes still in doubt.

use fearless_simd::Simd;
use linear_octree::layout::{PAGE_SLOTS, Padded, PageLink, Pages};

use super::ids::Picks;
use super::nodes::Frontier;
use super::plane_test::reaches_inside;
use super::prefetch::{prefetch, prefetch_both_ends, prefetched};
use super::{List, sketch_test};
use crate::View;
use crate::view::PlaneSet;

const AHEAD: usize = 24;

/// What the sketches say. No entry is empty.
#[derive(Clone, Debug, Default)]
pub(super) struct Sifted {
    pub(super) inside: List<Picks>,
    pub(super) doubtful: List<Doubt>,
}

/// Objects that lie too close to one of `planes` for the sketch to tell.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Doubt {
    page: u32,
    planes: PlaneSet,
    slots: u64,
}

#[inline(always)]
pub(super) fn sift<S: Simd>(simd: S, pages: &Pages, view: &View, from: &Frontier, to: &mut Sifted) {
    to.inside.clear();
    to.doubtful.clear();
    let mut inside = to.inside.append(from.cut().len());
    let mut doubtful = to.doubtful.append(from.cut().len());

    let cut_pages = prefetched(
        from.cut(),
        AHEAD,
        #[inline(always)]
        |(link, planes)| {
            let page = pages.get(PageLink(link).page());
            prefetch(page.frame);
            for number in planes {
                for &row in &view.plane(number).best {
                    prefetch(&page.sketch[row]);
                }
            }
        },
    );
    for (link, planes) in cut_pages {
        let (page, used) = (PageLink(link).page(), PageLink(link).slots());
        let verdicts = sketch_test::sift(simd, pages.get(page), view, planes);
        let slots = verdicts.inside & used;
        inside.push_if(slots != 0, Picks { page, slots });
        let slots = verdicts.doubtful & used;
        doubtful.push_if(
            slots != 0,
            Doubt {
                page,
                planes,
                slots,
            },
        );
    }
}

#[inline(always)]
pub(super) fn settle(pages: &Pages, view: &View, doubts: &[Doubt], out: &mut List<u32>) {
    let mut out = out.append(doubts.len() * PAGE_SLOTS);
    let doubts = prefetched(
        doubts.iter(),
        AHEAD,
        #[inline(always)]
        |doubt| {
            // A page seldom has more than two in doubt.
            let page = pages.get(doubt.page);
            let [first, last] = super::ids::first_and_last(doubt.slots);
            prefetch_both_ends(&page.boxes[first]);
            prefetch_both_ends(&page.boxes[last]);
            prefetch(&page.ids[first]);
        },
    );
    for &Doubt {
        page,
        planes,
        mut slots,
    } in doubts
    {
        let page = pages.get(page);
        while slots != 0 {
            let slot = slots.trailing_zeros() as usize;
            slots &= slots - 1;
            let bounds = Padded::new(&page.boxes[slot]);
            let is_seen = planes.fold(true, |seen, number| {
                seen & reaches_inside(view.plane(number), &bounds)
            });
            out.push_if(is_seen, page.ids[slot]);
        }
    }
}
