//! The leaves.

use crate::padded::Padded;
use crate::rows::Rows;

/// The objects that a page has room for.
pub const PAGE_SLOTS: usize = 64;

/// The slots whose values of one coordinate, or whose ids, share a cache line.
pub const BLOCK_SLOTS: usize = 16;

/// No page holds fewer, unless it is the only one. This bounds the memory for any input.
pub(crate) const MIN_PAGE_LEN: usize = 16;

/// The objects of one range of keys, in the first slots and in no promised order.
///
/// How many there are is kept in the page's link, so a walk knows which lines to fetch before it
/// touches the page. The free slots are room to insert without moving anything.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Page {
    /// The objects' boxes.
    pub bounds: Rows<PAGE_SLOTS>,
    /// The objects' ids. Those of free slots mean nothing.
    pub ids: [u32; PAGE_SLOTS],
}

const _: () = assert!(size_of::<Page>() == 28 * 64);

impl Page {
    pub(crate) fn set(&mut self, slot: usize, id: u32, bounds: Padded) {
        self.ids[slot] = id;
        self.bounds.set(slot, bounds);
    }
}

impl Default for Page {
    fn default() -> Self {
        Self {
            bounds: Rows::EMPTY,
            ids: [0; PAGE_SLOTS],
        }
    }
}
