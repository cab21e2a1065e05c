//! A walk over the whole structure that checks every invariant, for tests.

use std::collections::{BTreeMap, HashSet};
use std::ops::{Range, RangeInclusive};

use crate::error::check_box;
use crate::key::Key;
use crate::node::{FANOUT, MIN_NODE_LEN, PageLink};
use crate::padded::{Padded, is_bounded};
use crate::page::{MIN_PAGE_LEN, PAGE_SLOTS};
use crate::rows::Rows;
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

/// Checks key order, bounds, links and fill, and returns the objects that the tree holds.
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
    /// Checks the subtree that `keys` belong under, and returns its box.
    fn node(&mut self, index: u32, height: u32, keys: Range<Key>) -> Result<Padded, Fault> {
        let tree = self.tree;
        ensure!(
            (index as usize) < tree.nodes.len(),
            "node {index} does not exist"
        );
        ensure!(self.nodes.insert(index), "node {index} is linked twice");
        let (node, separators) = (&tree.nodes[index], &tree.separators[index]);
        let len = node.len as usize;
        let least = if tree.nodes.len() == 1 {
            0
        } else {
            MIN_NODE_LEN
        };
        let union = tight_box(&node.bounds, len, least..=FANOUT, &format!("node {index}"))?;
        ensure!(
            len == 0 || separators[0] == keys.start,
            "node {index} starts at the wrong key"
        );

        for slot in 0..len {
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
            let bounds = match height {
                1 => self.page(PageLink(node.links[slot]), keys)?,
                _ => self.node(node.links[slot], height - 1, keys)?,
            };
            ensure!(
                node.bounds.get(slot) == bounds,
                "node {index} has the wrong box in slot {slot}"
            );
        }
        Ok(union)
    }

    fn page(&mut self, link: PageLink, keys: Range<Key>) -> Result<Padded, Fault> {
        let (tree, index) = (self.tree, link.page());
        ensure!(
            (index as usize) < tree.pages.len(),
            "page {index} does not exist"
        );
        ensure!(self.pages.insert(index), "page {index} is linked twice");
        let page = &tree.pages[index];
        let least = if tree.pages.len() == 1 {
            1
        } else {
            MIN_PAGE_LEN
        };
        let union = tight_box(
            &page.bounds,
            link.count(),
            least..=PAGE_SLOTS,
            &format!("page {index}"),
        )?;

        for slot in 0..link.count() {
            let (id, aabb) = (page.ids[slot], page.bounds.get(slot).exact());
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

/// Checks that a lawful number of slots is in use and that the rest are free, and joins the former.
fn tight_box<const N: usize>(
    rows: &Rows<N>,
    len: usize,
    lawful: RangeInclusive<usize>,
    name: &str,
) -> Result<Padded, Fault> {
    ensure!(lawful.contains(&len), "{name} has {len} slots in use");
    ensure!(
        (len..N).all(|slot| rows.get(slot) == Padded::EMPTY),
        "{name} has a box in a free slot"
    );
    let mut union = Padded::EMPTY;
    for bounds in (0..len).map(|slot| rows.get(slot)) {
        for axis in 0..3 {
            union.min[axis] = union.min[axis].min(bounds.min[axis]);
            union.max[axis] = union.max[axis].max(bounds.max[axis]);
        }
    }
    Ok(union)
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
        let cases: [(Damage, &str); 11] = [
            (|tree| tree.len += 1, "2000 of 2001 objects"),
            (|tree| tree.pages[1].ids[0] = 0, "id 0 is stored twice"),
            (
                |tree| tree.pages[0].set(3, 3, Padded::of_bounded(&point(900.0))),
                "key outside page 0",
            ),
            (
                |tree| tree.nodes[0].bounds.set(1, Padded::EMPTY),
                "wrong box in slot 1",
            ),
            (
                |tree| tree.nodes[0].links[0] -= 1,
                "page 0 has a box in a free slot",
            ),
            (
                |tree| tree.nodes[0].links[0] = PageLink::new(0, 1).0,
                "page 0 has 1 slots in use",
            ),
            (
                |tree| tree.nodes[0].links[1] = tree.nodes[0].links[0],
                "page 0 is linked twice",
            ),
            (
                |tree| tree.nodes[tree.root].links[0] = 999,
                "node 999 does not exist",
            ),
            (
                |tree| tree.separators[0][1] = Key::MIN,
                "separators out of order",
            ),
            (|tree| _ = tree.pages.allocate(), "a page is not reached"),
            (
                |tree| tree.unbounded.push((5000, point(1.0))),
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
