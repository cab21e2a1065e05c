//! The breadth-first walk.

use std::mem;

use fearless_simd::prelude::*;
use linear_octree::layout::Layout;

use super::{List, nodes, pages};
use crate::View;

/// What the walk has reached on one level: links to nodes, or at the bottom to pages.
#[derive(Clone, Debug, Default)]
pub(super) struct Frontier {
    /// Those that lie wholly inside the view.
    pub(super) inside: List,
    /// Those that some planes cut.
    pub(super) cut: List,
    /// For each of `cut`, those planes.
    pub(super) planes: List,
}

impl Frontier {
    #[inline(always)]
    fn clear(&mut self) {
        self.inside.clear();
        self.cut.clear();
        self.planes.clear();
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch([Frontier; 2]);

#[inline(always)]
pub(super) fn walk<S: Simd>(
    simd: S,
    tree: Layout<'_>,
    view: &View,
    scratch: &mut Scratch,
    out: &mut List,
) {
    let [mut reached, mut next] = scratch.0.each_mut();
    reached.clear();
    reached.cut.push(tree.root);
    reached.planes.push(view.all_planes().0);
    for _ in 0..tree.height {
        next.clear();
        nodes::descend(simd, tree.nodes, view, reached, next);
        mem::swap(&mut reached, &mut next);
    }
    next.clear();
    pages::collect(simd, tree.pages, view, reached, next, out);
}
