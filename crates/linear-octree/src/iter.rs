//! Going through all the objects, or all the nodes.

use std::iter::{self, FusedIterator};

use crate::places::Place;
use crate::{Aabb, Octree};

impl Octree {
    /// Every object's id and box, in no promised order.
    pub fn iter(&self) -> Iter<'_> {
        Iter {
            tree: self,
            page: 0,
            next: 0,
            left: self.len,
        }
    }

    /// The height and the box of every node, parents first, to draw the tree with. Leaves have height 0.
    ///
    /// A box holds all that is below its node, with a hair to spare, or more after small moves.
    /// Unbounded objects are in no node. The shape of the tree may change between releases.
    /// This call allocates.
    pub fn node_boxes(&self) -> impl Iterator<Item = (u32, Aabb)> {
        let arena = &self.nodes;
        let root = &arena.nodes[arena.root as usize];
        let mut pending = Vec::new();
        pending.extend((root.len > 0).then(|| (arena.height, arena.root, root.fit().bounds)));
        iter::from_fn(move || {
            let (height, link, bounds) = pending.pop()?;
            if let Some(below) = height.checked_sub(1) {
                let node = &arena.nodes[link as usize];
                let child = |slot| (below, node.links[slot], node.bounds.get(slot));
                pending.extend((0..node.len as usize).map(child));
            }
            Some((height, Aabb::new(bounds.min, bounds.max)))
        })
    }
}

/// The objects of an [`Octree`], as `(id, box)`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Iter<'a> {
    tree: &'a Octree,
    /// Past the last page come the unbounded objects.
    page: u32,
    next: usize,
    left: usize,
}

impl Iter<'_> {
    #[inline]
    pub(crate) fn next_place(&mut self) -> Option<Place> {
        let pages = &self.tree.pages;
        let is_page = |page: u32| (page as usize) < pages.len();
        while is_page(self.page) && self.next == pages.state(self.page).len() {
            (self.page, self.next) = (self.page + 1, 0);
        }
        let (page, at) = (self.page, self.next);
        self.left = self.left.checked_sub(1)?;
        self.next += 1;
        Some(if is_page(page) {
            Place::Page { page, slot: at }
        } else {
            Place::Unbounded { index: at }
        })
    }
}

impl Iterator for Iter<'_> {
    type Item = (u32, Aabb);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.next_place().map(|place| self.tree.entry_at(place))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Iter<'_> {}
impl FusedIterator for Iter<'_> {}

impl<'a> IntoIterator for &'a Octree {
    type Item = (u32, Aabb);
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}
