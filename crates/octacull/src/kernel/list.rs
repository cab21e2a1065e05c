//! A list that is filled without branches.

use std::ops::Deref;

use fearless_simd::prelude::*;

/// A growing list whose spare room stays initialised, so that a kernel can safely write past the
/// end and decide afterwards how much of that to keep.
#[derive(Clone, Debug, Default)]
pub(crate) struct List<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Copy + Default> List<T> {
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, item: T) {
        self.append(1).push_if(true, item);
    }

    /// Opens the list for up to `room` more items, scribbles included.
    #[inline(always)]
    pub(super) fn append(&mut self, room: usize) -> Appender<'_, T> {
        if self.items.len() - self.len < room {
            self.grow(room);
        }
        Appender {
            items: &mut self.items,
            len: self.len,
            list_len: &mut self.len,
        }
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        self.items
            .resize((self.len + room).max(2 * self.items.len()), T::default());
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

/// Writes to the end of a [`List`]. It holds the length in a register until it is dropped.
pub(super) struct Appender<'a, T> {
    items: &'a mut [T],
    len: usize,
    list_len: &'a mut usize,
}

impl<T> Appender<'_, T> {
    /// The next `N` places, of which the first `kept` join the list.
    #[inline(always)]
    pub(super) fn window<const N: usize>(&mut self, kept: usize) -> &mut [T; N] {
        let start = self.len;
        self.len += kept;
        self.items[start..]
            .first_chunk_mut()
            .expect("the room was reserved")
    }

    #[inline(always)]
    pub(super) fn push_if(&mut self, condition: bool, item: T) {
        self.items[self.len] = item;
        self.len += usize::from(condition);
    }
}

impl Appender<'_, u32> {
    /// Appends the chosen lanes, in order. It needs room for all of them.
    #[inline(always)]
    pub(super) fn push_lanes<S: Simd, V: SimdInt<S, Element = u32>>(
        &mut self,
        lanes: V,
        chosen: V::Mask,
    ) {
        lanes
            .compress(chosen)
            .store_slice(&mut self.items[self.len..][..V::LEN]);
        self.len += chosen.to_bitmask().count_ones() as usize;
    }
}

impl<T> Drop for Appender<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.list_len = self.len;
    }
}
