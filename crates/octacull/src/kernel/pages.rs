//! The bottom of the walk.

use fearless_simd::prelude::*;
use linear_octree::layout::{Arena, BLOCK_SLOTS, PAGE_SLOTS, Page, PageLink};

use super::List;
use super::plane_test::{store_chosen, survivors};
use super::prefetch::prefetch;
use super::walk::Frontier;
use crate::View;
use crate::view::PlaneSet;

const AHEAD: usize = 8;
const AHEAD_IDS: usize = 16;

#[inline(always)]
fn blocks(link: PageLink) -> usize {
    link.count().div_ceil(BLOCK_SLOTS)
}

#[inline(always)]
fn fetch_row<T>(row: &[T; PAGE_SLOTS], link: PageLink) {
    let last = link.count() - 1;
    for block in 0..4 {
        prefetch(&row[(block * BLOCK_SLOTS).min(last)]);
    }
}

#[inline(always)]
fn fetch(pages: &Arena<Page>, view: &View, link: u32, planes: u32) {
    let link = PageLink(link);
    let page = &pages[link.page()];
    for number in PlaneSet(planes) {
        for row in view.plane(number).best {
            fetch_row(&page.bounds[row], link);
        }
    }
    fetch_row(&page.ids, link);
}

#[inline(always)]
fn test<S: Simd, const SLOTS: usize>(
    simd: S,
    view: &View,
    page: &Page,
    planes: u32,
    spare: &mut [u32],
) -> usize {
    let lanes = S::u32s::LEN;
    let kept = survivors(simd, view, PlaneSet(planes), &page.bounds, SLOTS);
    let spare = &mut spare[..PAGE_SLOTS];
    let mut len = 0;
    for vector in 0..SLOTS / lanes {
        let ids = S::u32s::from_slice(simd, &page.ids[vector * lanes..][..lanes]);
        len += store_chosen(ids, kept[vector], &mut spare[len..]);
    }
    len
}

#[inline(always)]
pub(super) fn collect<S: Simd>(
    simd: S,
    pages: &Arena<Page>,
    view: &View,
    from: &Frontier,
    sorted: &mut Frontier,
    out: &mut List,
) {
    let (cut, planes, whole) = (&*from.cut, &*from.planes, &*from.inside);
    let shape = |link: u32, planes: u32| {
        (blocks(PageLink(link)) - 1) | usize::from(planes & planes.wrapping_sub(1) != 0) << 2
    };
    let mut starts = [0usize; 9];
    for (&l, &p) in cut.iter().zip(planes) {
        starts[shape(l, p) + 1] += 1;
    }
    for i in 1..9 {
        starts[i] += starts[i - 1];
    }
    let (sl, sp) = (sorted.cut.spare(cut.len()), sorted.planes.spare(cut.len()));
    for (&l, &p) in cut.iter().zip(planes) {
        let at = &mut starts[shape(l, p)];
        sl[*at] = l;
        sp[*at] = p;
        *at += 1;
    }
    let (cut, planes) = (&*sl, &*sp);

    let spare = out.spare((cut.len() + whole.len()) * PAGE_SLOTS);
    let mut len = 0;
    for (&link, &planes) in cut.iter().zip(planes).take(AHEAD) {
        fetch(pages, view, link, planes);
    }
    for &link in whole.iter().take(AHEAD_IDS) {
        fetch_row(&pages[PageLink(link).page()].ids, PageLink(link));
    }
    for (at, (&link, &set)) in cut.iter().zip(planes).enumerate() {
        if let Some(&link) = cut.get(at + AHEAD) {
            fetch(pages, view, link, planes[at + AHEAD]);
        }
        let link = PageLink(link);
        let page = &pages[link.page()];
        let spare = &mut spare[len..];
        len += match blocks(link) {
            1 => test::<S, 16>(simd, view, page, set, spare),
            2 => test::<S, 32>(simd, view, page, set, spare),
            3 => test::<S, 48>(simd, view, page, set, spare),
            _ => test::<S, 64>(simd, view, page, set, spare),
        };
    }
    for (at, &link) in whole.iter().enumerate() {
        if let Some(&link) = whole.get(at + AHEAD_IDS) {
            fetch_row(&pages[PageLink(link).page()].ids, PageLink(link));
        }
        let link = PageLink(link);
        let ids = &pages[link.page()].ids;
        let spare = &mut spare[len..][..PAGE_SLOTS];
        let last = (link.count() - 1) / 16 * 16;
        for block in 0..4 {
            spare[block * 16..][..16].copy_from_slice(&ids[(block * 16).min(last)..][..16]);
        }
        len += link.count();
    }
    out.advance(len);
}
