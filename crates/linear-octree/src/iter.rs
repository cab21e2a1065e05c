//! Going through all the objects.

use std::iter::FusedIterator;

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
