//! The inner nodes, and their links.

use crate::cut::Fill;
use crate::error::MAX_OBJECTS;
use crate::key::Key;
use crate::page::{PAGE_FILL, PAGE_SLOTS};
use crate::rows::Rows;

/// The children that a node has room for.
pub const FANOUT: usize = 8;

/// Only the root may have fewer than the least. Packing nodes would make narrow culls slower.
pub(crate) const NODE_FILL: Fill = Fill {
    least: 3,
    most: FANOUT,
    packed: 1,
};

/// Up to eight children in key order, with the tight box of each: four cache lines.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Node {
    /// The children's boxes.
    pub bounds: Rows<FANOUT>,
    /// Node indexes, or on the lowest level [`PageLink`]s. Those of free slots mean nothing.
    pub links: [u32; FANOUT],
    /// The slots in use, which come first.
    pub len: u32,
}

const _: () = assert!(size_of::<Node>() == 4 * 64);

impl Default for Node {
    fn default() -> Self {
        Self {
            bounds: Rows::EMPTY,
            links: [0; FANOUT],
            len: 0,
        }
    }
}

/// The least key that belongs under each child of a node. No query reads these, so they lie apart.
pub(crate) type Separators = [Key; FANOUT];

/// A page's index, above six bits that hold its last slot in use. A page is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PageLink(pub u32);

const SLOT_BITS: u32 = PAGE_SLOTS.ilog2();
const _: () = assert!(MAX_OBJECTS / PAGE_FILL.least <= 1 << (32 - SLOT_BITS));

impl PageLink {
    pub(crate) fn new(page: u32, len: usize) -> Self {
        debug_assert!((1..=PAGE_SLOTS).contains(&len));
        Self(page << SLOT_BITS | (len as u32 - 1))
    }

    /// The page's index in its arena.
    #[inline]
    #[must_use]
    pub fn page(self) -> u32 {
        self.0 >> SLOT_BITS
    }

    /// The objects in the page: 1 to [`PAGE_SLOTS`].
    #[inline]
    #[must_use]
    pub fn count(self) -> usize {
        self.0 as usize % PAGE_SLOTS + 1
    }

    /// A bit for each slot in use.
    #[inline]
    #[must_use]
    pub fn slots(self) -> u64 {
        u64::MAX >> (PAGE_SLOTS - self.count())
    }
}
