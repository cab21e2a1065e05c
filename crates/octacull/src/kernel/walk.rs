//! The walk: breadth first, so that each stage is a flat loop over a work list and can prefetch.
//!
//! ```text
//! root -> nodes, level by level -+-> pages wholly inside -------------------------> copy ids
//!                                +-> pages that planes cut -> sift -+-> inside ---> pick ids
//!                                                                   +-> doubtful -> exact boxes
//! ```

use std::mem;

use fearless_simd::Simd;
use linear_octree::layout::Layout;

use super::nodes::{self, Frontier};
use super::pages::{self, Sifted};
use super::{List, ids};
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
    ids::copy(tree.pages, &reached.inside, out);
    ids::pick(simd, tree.pages, &sifted.inside, out);
    pages::settle(tree.pages, view, &sifted.doubtful, out);
}
