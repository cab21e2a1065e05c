//! A list that is filled a vector at a time.

use std::ops::Deref;

/// A growing list of `u32` whose spare room stays initialised, so that a kernel can safely store a
/// whole vector past the end and then keep only some of its lanes.
#[derive(Clone, Debug, Default)]
pub(crate) struct List {
    items: Vec<u32>,
    len: usize,
}

impl List {
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    pub(crate) fn push(&mut self, item: u32) {
        self.spare(1)[0] = item;
        self.advance(1);
    }

    /// The `room` items past the end, to be written and then kept by [`List::advance`].
    #[inline(always)]
    pub(super) fn spare(&mut self, room: usize) -> &mut [u32] {
        if self.items.len() - self.len < room {
            self.grow(room);
        }
        &mut self.items[self.len..][..room]
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, kept: usize) {
        self.len += kept;
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        self.items
            .resize((self.len + room).max(2 * self.items.len()), 0);
    }
}

impl Deref for List {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        &self.items[..self.len]
    }
}
