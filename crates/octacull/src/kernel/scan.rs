//! The flat scan.

use fearless_simd::prelude::*;
use linear_octree::layout::Rows;

use super::List;
use super::plane_test::are_inside;
use super::prefetch::{prefetch_lines, prefetched};
use crate::View;

pub(crate) const BLOCK_SLOTS: usize = 16;

/// A list's blocks come in whole batches of this many.
pub(crate) const BATCH_BLOCKS: usize = 4;

const BLOCKS_AHEAD: usize = 32;

/// Boxes with one cache line for each coordinate, so that a list of blocks is read straight through.
pub(crate) type Block = Rows<BLOCK_SLOTS>;

/// Appends the index of every slot whose box may be seen.
#[inline(always)]
pub(super) fn scan<S: Simd>(simd: S, blocks: &[Block], view: &View, out: &mut List<u32>) {
    let lanes = S::u32s::LEN;
    let block_vectors = BLOCK_SLOTS / lanes;
    // AVX-512 has registers for all the planes. Others must reload them, and spread that over a batch.
    let step = if lanes == BLOCK_SLOTS {
        1
    } else {
        BATCH_BLOCKS
    };
    let planes = *view.planes();

    let mut ids = S::u32s::from_fn(simd, |lane| lane as u32);
    let mut out = out.append(blocks.len() * BLOCK_SLOTS);
    let fetch = |blocks: &[Block]| blocks.iter().for_each(prefetch_lines);
    for blocks in prefetched(blocks.chunks_exact(step), BLOCKS_AHEAD / step, fetch) {
        let mut seen = [S::mask32s::splat(simd, true); BATCH_BLOCKS * BLOCK_SLOTS / 4];
        let seen = &mut seen[..step * block_vectors];
        for plane in &planes {
            for (vector, seen) in seen.iter_mut().enumerate() {
                let (block, first) = (
                    &blocks[vector / block_vectors],
                    vector % block_vectors * lanes,
                );
                *seen &= are_inside::<S, S::f32s, _>(simd, plane, &plane.best, block, first);
            }
        }
        for &mut seen in seen {
            out.push_lanes(ids, seen);
            ids += lanes as u32;
        }
    }
}
