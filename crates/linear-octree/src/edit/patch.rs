//! Changing one box of a page without a refit.
//!
//! A patch touches ten cache lines and a refit more than thirty. It cannot see what the page's
//! other objects need, so it only ever widens the bounds and sizes, and never beyond the home. They
//! are tight again after the next refit: when an object leaves the home, or the sweep comes by.

use std::mem;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, i32x8};

use super::Move;
use super::rush::Tally;
use crate::node::Fit;
use crate::padded::{PADDING, Padded};
use crate::page::{Page, PageMut, PageState};
use crate::places::Place;
use crate::prefetch::{prefetch, prefetch_both_ends, prefetch_lines};
use crate::size::size_code;
use crate::sketch::HALF_STEPS;
use crate::{Aabb, Octree};

/// The moves to prefetch ahead.
const AHEAD: usize = 12;

/// Starts to load what a patch of a slot touches.
#[inline(always)]
pub(super) fn fetch(page: Page<'_>, state: &PageState, slot: usize) {
    prefetch(state);
    prefetch_both_ends(&page.boxes[slot]);
    prefetch(page.frame);
    prefetch_lines(page.sketch);
}

/// What came of a patch.
enum Patched {
    /// The page's fit covers the box.
    Within,
    /// The fit has grown, and the page's parent must learn of it.
    Wider,
    /// The box sticks out of the home, and nothing was written.
    Declined,
}

impl Octree {
    /// Gives objects their new boxes, and evicts those that have gone far away.
    pub(super) fn patch_moves(&mut self, moves: &[Move]) {
        let mut tally = self.begin_tally(moves.len());
        dispatch!(self.level, simd => {
            for (at, (place, aabb)) in moves.iter().enumerate() {
                let coming = moves.get(at + AHEAD).map(|(place, _)| place.unpack());
                if let Some(Place::Page { page, slot }) = coming {
                    fetch(self.pages.read().get(page), self.pages.state(page), slot);
                }
                let Place::Page { page, slot } = place.unpack() else {
                    self.set_box_at(place.unpack(), *aabb);
                    continue;
                };
                let mut stored = self.pages.get_mut(page);
                match patch(simd, &mut stored, slot, aabb) {
                    Patched::Within => stored.boxes[slot] = *aabb,
                    Patched::Wider => {
                        stored.boxes[slot] = *aabb;
                        self.scratch.listed.push(page);
                    }
                    Patched::Declined => self.move_from_home(page, slot, aabb, tally.as_mut()),
                }
            }
        });
        // Evicting changes places, so it waits for all the moves.
        self.follow_listed_pages();
        if let Some(tally) = tally {
            self.end_tally(&tally, moves.len());
        }
    }

    /// A refit judges a box on the edge of its home. One beyond that is sure to leave.
    #[inline(never)]
    fn move_from_home(&mut self, page: u32, slot: usize, aabb: &Aabb, tally: Option<&mut Tally>) {
        let old = mem::replace(&mut self.pages.get_mut(page).boxes[slot], *aabb);
        if tally.is_some_and(|tally| self.stretch(page, aabb, tally)) {
            return;
        }
        let state = self.pages.get_mut(page).state;
        let is_near = state.home.touches(aabb);
        if is_near || Padded::new(&old).meets_a_face(state.bounds) {
            self.scratch.dirty.mark(page);
        }
        if !is_near {
            self.scratch.listed.push(page);
            state.leavers |= 1 << slot;
        }
    }

    /// Accounts for a box that has been written to a free slot.
    #[inline]
    pub(super) fn patch_in(&mut self, page: u32, slot: usize, aabb: &Aabb) {
        if self.scratch.dirty.contains(page) {
            return;
        }
        let mut stored = self.pages.get_mut(page);
        match dispatch!(self.level, simd => patch(simd, &mut stored, slot, aabb)) {
            Patched::Within => {}
            Patched::Wider => self.nodes.mark_stale(stored.state.seat),
            Patched::Declined => self.scratch.dirty.mark(page),
        }
    }

    /// Accounts for a box that is leaving a slot. It may have stretched the page by far, so if it
    /// lies on a face the page is refitted.
    #[inline]
    pub(super) fn patch_out(&mut self, page: u32, slot: usize) {
        let stored = self.pages.get_mut(page);
        if Padded::new(&stored.boxes[slot]).meets_a_face(stored.state.bounds) {
            self.scratch.dirty.mark(page);
        }
    }
}

/// Sketches a box in a slot, as a refit would, and makes the page's fit cover it.
#[inline(always)]
fn patch<S: Simd>(simd: S, page: &mut PageMut<'_>, slot: usize, aabb: &Aabb) -> Patched {
    let (state, frame) = (&mut *page.state, &*page.frame);
    let exact = faces(simd, aabb.min(), aabb.max());
    if (exact.simd_lt(faces(simd, state.home.min, state.home.max))).any_true() {
        return Patched::Declined;
    }
    let padded = exact - exact.abs() * PADDING;
    let insets = (padded - faces(simd, frame.centre, frame.centre)) * frame.scale + HALF_STEPS;
    let [a, b, c, _, _, d, e, f] = insets.to_int::<i32x8<S>>().to_array();
    let (min, max) = ([a as u8, b as u8, c as u8], [d as u8, e as u8, f as u8]);
    page.sketch.set(slot, [min, max]);

    let (size, [least, greatest]) = (size_code(aabb), state.sizes);
    let is_out = padded.simd_lt(faces(simd, state.bounds.min, state.bounds.max));
    if is_out.any_true() | (size < least) | (size > greatest) {
        state.set_fit(state.fit().union(Fit::of(aabb)));
        return Patched::Wider;
    }
    Patched::Within
}

/// A box's six faces, signed so that greater is always further in. Two come twice, so that two
/// loads fetch them all.
#[inline(always)]
fn faces<S: Simd>(simd: S, [a, b, c]: [f32; 3], [d, e, f]: [f32; 3]) -> f32x8<S> {
    let signs = [1.0, 1.0, 1.0, -1.0, 1.0, -1.0, -1.0, -1.0];
    f32x8::load_array(simd, [a, b, c, d, c, d, e, f]) * f32x8::load_array(simd, signs)
}
