//! One step down the tree.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};
use linear_octree::layout::{FANOUT, Node, prefetch, prefetch_lines, prefetched};

use super::List;
use super::plane_test::are_inside;
use crate::View;
use crate::view::PlaneSet;

/// The nodes to prefetch ahead. A level is often shorter, and is then asked for all at once.
const AHEAD: usize = 16;

/// What the walk has reached on one level: links to nodes, or at the bottom to pages.
#[derive(Clone, Debug, Default)]
pub(super) struct Frontier {
    /// Those that lie wholly inside the view.
    pub(super) inside: List<u32>,
    /// Those that some planes cut.
    cut: List<u32>,
    /// For each of `cut`, those planes. What lies below needs testing against no others.
    planes: List<u32>,
}

impl Frontier {
    #[inline(always)]
    pub(super) fn start_at(&mut self, root: u32, planes: PlaneSet) {
        self.clear();
        self.cut.push(root);
        self.planes.push(planes.0);
    }

    #[inline(always)]
    pub(super) fn cut(&self) -> impl ExactSizeIterator<Item = (u32, PlaneSet)> + Clone {
        self.cut
            .iter()
            .zip(&*self.planes)
            .map(|(&link, &planes)| (link, PlaneSet(planes)))
    }

    #[inline(always)]
    fn clear(&mut self) {
        self.inside.clear();
        self.cut.clear();
        self.planes.clear();
    }
}

/// Replaces `to` with the children of `from` that may be seen.
#[inline(always)]
pub(super) fn descend<S: Simd>(
    simd: S,
    nodes: &[Node],
    view: &View,
    from: &Frontier,
    to: &mut Frontier,
) {
    let node = |link: u32| &nodes[link as usize];
    let cut_nodes = prefetched(from.cut(), AHEAD, |(link, _)| prefetch_lines(node(link)));
    let inside_nodes = prefetched(from.inside.iter(), AHEAD, |&link| {
        prefetch(&node(link).links)
    });

    to.clear();
    let mut inside = to
        .inside
        .append((from.cut.len() + from.inside.len()) * FANOUT);
    let mut cut = to.cut.append(from.cut.len() * FANOUT);
    let mut cut_planes = to.planes.append(from.cut.len() * FANOUT);

    for (link, planes) in cut_nodes {
        let node = node(link);
        let (seen, cutting) = classify(simd, node, view, planes);
        let is_whole = cutting.simd_eq(0);
        let links = u32x8::load_array_ref(simd, &node.links);
        inside.push_lanes(links, seen & is_whole);
        cut.push_lanes(links, seen & !is_whole);
        cut_planes.push_lanes(cutting, seen & !is_whole);
    }
    for &link in inside_nodes {
        let node = node(link);
        *inside.window(node.len as usize) = node.links;
    }
}

/// For each child, whether it reaches inside all of `planes`, and which of them it sticks out of.
#[inline(always)]
fn classify<S: Simd>(
    simd: S,
    node: &Node,
    view: &View,
    planes: PlaneSet,
) -> (mask32x8<S>, u32x8<S>) {
    let mut seen = mask32x8::splat(simd, true);
    let mut cutting = u32x8::splat(simd, 0);
    for number in planes {
        let plane = view.plane(number);
        seen &= are_inside::<S, f32x8<S>, _>(simd, plane, &plane.best, &node.bounds, 0);
        let is_clear = are_inside::<S, f32x8<S>, _>(simd, plane, &plane.worst, &node.bounds, 0);
        cutting = is_clear.select(cutting, cutting | (1 << number));
    }
    (seen, cutting)
}
