//! The flat scan.

use fearless_simd::prelude::*;
use linear_octree::layout::{PAGE_SLOTS, Rows};

use super::List;
use super::plane_test::{store_chosen, survivors};
use crate::View;

#[inline(always)]
pub(super) fn scan<S: Simd>(simd: S, pages: &[Rows<PAGE_SLOTS>], view: &View, out: &mut List) {
    let lanes = S::u32s::LEN;
    let mut ids = S::u32s::from_fn(simd, |lane| lane as u32);
    for page in pages {
        let kept = survivors(simd, view, view.all_planes(), page, PAGE_SLOTS);
        let spare = out.spare(PAGE_SLOTS);
        let mut len = 0;
        for &kept in &kept[..PAGE_SLOTS / lanes] {
            len += store_chosen(ids, kept, &mut spare[len..]);
            ids += lanes as u32;
        }
        out.advance(len);
    }
}
