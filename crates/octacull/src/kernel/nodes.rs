//! One step down the tree.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};
use linear_octree::layout::{Arena, FANOUT, Node, Row};

use super::plane_test::{is_inside, store_chosen};
use super::prefetch::prefetch;
use super::walk::Frontier;
use crate::View;
use crate::view::PlaneSet;

const AHEAD: usize = 8;

#[inline(always)]
fn fetch(node: &Node) {
    for row in Row::MIN {
        prefetch(&node.bounds[row]);
    }
    prefetch(&node.links);
}

#[inline(always)]
pub(super) fn descend<S: Simd>(
    simd: S,
    nodes: &Arena<Node>,
    view: &View,
    from: &Frontier,
    to: &mut Frontier,
) {
    let (cut, planes, whole) = (&*from.cut, &*from.planes, &*from.inside);
    for &link in cut.iter().take(AHEAD) {
        fetch(&nodes[link]);
    }
    for &link in whole {
        prefetch(&nodes[link].links);
    }
    let inside_out = to.inside.spare((cut.len() + whole.len()) * FANOUT);
    let cut_out = to.cut.spare(cut.len() * FANOUT);
    let planes_out = to.planes.spare(cut.len() * FANOUT);
    let (mut inside_len, mut cut_len) = (0, 0);
    for (at, (&link, &planes)) in cut.iter().zip(planes).enumerate() {
        if let Some(&link) = cut.get(at + AHEAD) {
            fetch(&nodes[link]);
        }
        let node = &nodes[link];
        let mut kept = mask32x8::splat(simd, true);
        let zero = u32x8::splat(simd, 0);
        let mut cutting = zero;
        for number in PlaneSet(planes) {
            let plane = view.plane(number);
            kept &= is_inside::<S, f32x8<S>, FANOUT>(simd, plane, plane.best, &node.bounds, 0);
            let clear = is_inside::<S, f32x8<S>, FANOUT>(simd, plane, plane.worst, &node.bounds, 0);
            cutting = clear.select(cutting, cutting | (1 << number));
        }
        let whole = cutting.simd_eq(zero);
        let links = u32x8::load_array_ref(simd, &node.links);
        inside_len += store_chosen(links, kept & whole, &mut inside_out[inside_len..]);
        store_chosen(cutting, kept & !whole, &mut planes_out[cut_len..]);
        cut_len += store_chosen(links, kept & !whole, &mut cut_out[cut_len..]);
    }
    for &link in whole {
        let node = &nodes[link];
        inside_out[inside_len..][..FANOUT].copy_from_slice(&node.links);
        inside_len += node.len as usize;
    }
    to.inside.advance(inside_len);
    to.cut.advance(cut_len);
    to.planes.advance(cut_len);
}
