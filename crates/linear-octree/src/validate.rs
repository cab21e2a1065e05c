//! A walk over the whole structure that checks every invariant, for tests.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use crate::error::check_box;
use crate::key::Key;
use crate::node::{FANOUT, NODE_FILL, PageLink};
use crate::padded::{Padded, is_bounded};
use crate::page::PAGE_FILL;
use crate::sketch::{Frame, HALF_STEPS};
use crate::{Aabb, Octree};

/// A broken invariant, in words.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Fault(String);

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(Fault(format!($($message)+)));
        }
    };
}

/// Checks key order, bounds, sketches, links and fill, and returns the objects that the tree holds.
///
/// # Errors
/// The first fault found.
pub fn validate(tree: &Octree) -> Result<BTreeMap<u32, Aabb>, Fault> {
    let mut walk = Walk {
        tree,
        nodes: HashSet::new(),
        pages: HashSet::new(),
        objects: BTreeMap::new(),
    };
    walk.node(tree.root, tree.height, Key::MIN..Key::MAX)?;
    for &(id, aabb) in &tree.unbounded {
        ensure!(!is_bounded(&aabb), "id {id} is bounded, yet in no page");
        walk.object(id, aabb)?;
    }
    ensure!(
        walk.nodes.len() == tree.nodes.len(),
        "a node is not reached"
    );
    ensure!(
        walk.pages.len() == tree.pages.len(),
        "a page is not reached"
    );
    ensure!(
        walk.objects.len() == tree.len,
        "{} of {} objects found",
        walk.objects.len(),
        tree.len
    );
    Ok(walk.objects)
}

/// What has been reached so far.
struct Walk<'a> {
    tree: &'a Octree,
    nodes: HashSet<u32>,
    pages: HashSet<u32>,
    objects: BTreeMap<u32, Aabb>,
}

impl Walk<'_> {
    /// Checks the subtree that `keys` belong under, and returns its tight box.
    fn node(&mut self, index: u32, height: u32, keys: Range<Key>) -> Result<Padded, Fault> {
        let (tree, at) = (self.tree, index as usize);
        ensure!(at < tree.nodes.len(), "node {index} does not exist");
        ensure!(self.nodes.insert(index), "node {index} is linked twice");
        let (node, separators) = (&tree.nodes[at], &tree.separators[at]);
        let len = node.len as usize;
        let least = match (index == tree.root, height) {
            (true, 1) => 0,
            (true, _) => 2,
            (false, _) => NODE_FILL.least,
        };
        ensure!(
            (least..=FANOUT).contains(&len),
            "node {index} has {len} children"
        );
        ensure!(
            len == 0 || separators[0] == keys.start,
            "node {index} starts at the wrong key"
        );

        let mut union = Padded::EMPTY;
        for slot in 0..FANOUT {
            let mut bounds = Padded::EMPTY;
            if slot < len {
                let end = if slot + 1 < len {
                    separators[slot + 1]
                } else {
                    keys.end
                };
                let keys = separators[slot]..end;
                ensure!(
                    !keys.is_empty(),
                    "node {index} has its separators out of order"
                );
                bounds = match height {
                    1 => self.page(PageLink(node.links[slot]), keys)?,
                    _ => self.node(node.links[slot], height - 1, keys)?,
                };
            }
            ensure!(
                node.bounds.get(slot) == bounds,
                "node {index} has a wrong box in slot {slot}"
            );
            union = union.union(bounds);
        }
        Ok(union)
    }

    fn page(&mut self, link: PageLink, keys: Range<Key>) -> Result<Padded, Fault> {
        let (tree, index, len) = (self.tree, link.page(), link.count());
        ensure!(
            (index as usize) < tree.pages.len(),
            "page {index} does not exist"
        );
        ensure!(self.pages.insert(index), "page {index} is linked twice");
        ensure!(
            len >= PAGE_FILL.least || tree.pages.len() == 1,
            "page {index} has {len} objects"
        );

        let page = tree.pages.read().get(index);
        let mut union = Padded::EMPTY;
        for slot in 0..len {
            let (id, aabb) = (page.ids[slot], page.boxes[slot]);
            self.object(id, aabb)?;
            ensure!(
                is_bounded(&aabb),
                "id {id} is unbounded, yet in page {index}"
            );
            let key = Key::new(&aabb, id, tree.classes);
            ensure!(
                keys.contains(&key),
                "id {id} has its key outside page {index}"
            );
            let bounds = Padded::new(&aabb);
            ensure!(
                is_sketched(page.frame, page.sketch.get(slot), bounds),
                "id {id} is sketched wrongly"
            );
            union = union.union(bounds);
        }
        Ok(union)
    }

    fn object(&mut self, id: u32, aabb: Aabb) -> Result<(), Fault> {
        check_box(id, &aabb).map_err(|error| Fault(error.to_string()))?;
        ensure!(
            self.objects.insert(id, aabb).is_none(),
            "id {id} is stored twice"
        );
        Ok(())
    }
}

/// Measures a box in f64, and holds its insets and its frame's reach to what their docs promise.
fn is_sketched(frame: &Frame, insets: [[u8; 3]; 2], bounds: Padded) -> bool {
    const ROUNDING: f64 = 1.0 / 16_384.0;
    let (scale, reach) = (f64::from(frame.scale), f64::from(frame.reach));
    let is_right = |bound: f32, axis: usize, inward: f64, inset: u8| {
        let steps = (f64::from(bound) - f64::from(frame.centre[axis])) * scale;
        let fraction = f64::from(HALF_STEPS) + inward * steps - f64::from(inset);
        (-ROUNDING..1.0 + ROUNDING).contains(&fraction)
            && f64::from(bound).abs() * scale <= reach * (1.0 + ROUNDING)
    };
    reach <= f64::from(1 << 28)
        && (0..3).all(|axis| {
            is_right(bounds.min[axis], axis, 1.0, insets[0][axis])
                && is_right(bounds.max[axis], axis, -1.0, insets[1][axis])
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn point(x: f32) -> Aabb {
        Aabb::new([x, 0.0, 0.0], [x, 0.0, 0.0])
    }

    #[test]
    fn every_kind_of_damage_is_found() {
        type Damage = fn(&mut Octree);
        let cases: [(Damage, &str); 13] = [
            (|t| t.len += 1, "2000 of 2001 objects"),
            (|t| t.pages.chunks[0].ids[1][0] = 0, "id 0 is stored twice"),
            (
                |t| t.pages.chunks[0].boxes[0][3] = point(900.0),
                "key outside page 0",
            ),
            (
                |t| t.pages.chunks[0].boxes[0][3] = point(4.0),
                "id 3 is sketched wrongly",
            ),
            (
                |t| t.pages.chunks[0].frames[0].reach = 9.0,
                "is sketched wrongly",
            ),
            (
                |t| t.nodes[0].bounds.set(1, Padded::EMPTY),
                "wrong box in slot 1",
            ),
            (|t| t.nodes[0].links[0] -= 1, "wrong box in slot 0"),
            (
                |t| t.nodes[0].links[0] = PageLink::new(0, 1).0,
                "page 0 has 1 objects",
            ),
            (
                |t| t.nodes[0].links[1] = t.nodes[0].links[0],
                "page 0 is linked twice",
            ),
            (
                |t| t.nodes[t.root as usize].links[0] = 999,
                "node 999 does not exist",
            ),
            (|t| t.separators[0][1] = Key::MIN, "separators out of order"),
            (
                |t| _ = t.pages.push([(9, point(1.0))].into_iter()),
                "a page is not reached",
            ),
            (
                |t| t.unbounded.push((5000, point(1.0))),
                "id 5000 is bounded",
            ),
        ];
        let boxes: Vec<_> = (0..2000).map(|x| point(x as f32)).collect();
        let sound = Octree::from_boxes(&boxes).unwrap();
        assert!(validate(&sound).unwrap().values().eq(&boxes));

        for (damage, expected) in cases {
            let mut tree = sound.clone();
            damage(&mut tree);
            let fault = validate(&tree).expect_err(expected).to_string();
            assert!(fault.contains(expected), "{fault}, not {expected}");
        }
    }
}
