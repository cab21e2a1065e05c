//! The walk: breadth first, so that each stage is a flat loop over a work list and can prefetch.
//!
//! ```text
//! root -> descend, level by level -+-> pages wholly inside ------------------------> copy
//!                                  +-> pages that planes cut -> sift -+-> inside ---> pick
//!                                                                     +-> doubtful -> settle
//! ```

use std::mem;

use fearless_simd::Simd;
use linear_octree::layout::Layout;

use super::List;
use super::nodes::{self, Frontier};
use super::pages::{self, Sifted};
use crate::View;

/// The work lists of one walk.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    frontiers: [Frontier; 2],
    sifted: Sifted,
}

#[inline(always)]
pub(super) fn walk<S: Simd>(
    simd: S,
    tree: Layout<'_>,
    view: &View,
    scratch: &mut Scratch,
    out: &mut List<u32>,
) {
    let [mut reached, mut next] = scratch.frontiers.each_mut();
    reached.start_at(tree.root, view.all_planes());
    for _ in 0..tree.height {
        nodes::descend(simd, tree.nodes, view, reached, next);
        mem::swap(&mut reached, &mut next);
    }
    let sifted = &mut scratch.sifted;
    pages::sift(simd, tree.pages, view, reached, sifted);
    pages::pick(simd, tree.pages, &sifted.inside, out);
    pages::copy(tree.pages, &reached.inside, out);
    pages::settle(simd, tree.pages, view, &sifted.doubtful, out);
}
