//! A list that is filled without branches.

use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;

use super::Ones;

/// A growing list whose spare room stays initialised, so that a kernel can safely write past the
/// end and decide afterwards how much of that to keep.
#[derive(Clone, Debug, Default)]
pub(crate) struct List<T> {
    items: Vec<T>,
    len: u32,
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

    /// Adds `count` places, which hold anything until they are written.
    pub(crate) fn extend_by(&mut self, count: usize) -> &mut [T] {
        let start = self.len();
        self.append(count).len += count as u32;
        &mut self[start..]
    }

    /// Lets `fill` write up to `room` more items, and keeps as many as it returns.
    pub(crate) fn extend_with(&mut self, room: usize, fill: impl FnOnce(&mut [T]) -> usize) {
        let start = self.len;
        self.len = start + fill(self.extend_by(room)) as u32;
    }

    /// Drops the items from `first` on that fail a test, having called `fetch` on each `ahead` earlier.
    #[inline(always)]
    pub(crate) fn retain_from(
        &mut self,
        first: usize,
        ahead: usize,
        fetch: impl Fn(T),
        keep: impl Fn(T) -> bool,
    ) {
        let (items, mut kept) = (&mut self[first..], 0);
        items.iter().take(ahead).copied().for_each(&fetch);
        for at in 0..items.len() {
            items.get(at + ahead).copied().map(&fetch);
            items[kept] = items[at];
            kept += usize::from(keep(items[at]));
        }
        self.len = (first + kept) as u32;
    }

    /// Opens the list for up to `room` more items, scribbles included.
    #[inline(always)]
    pub(super) fn append(&mut self, room: usize) -> Appender<'_, T> {
        if self.items.len() - (self.len as usize) < room {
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
        self.items.resize(
            (self.len as usize + room).max(2 * self.items.len()),
            T::default(),
        );
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[..self.len as usize]
    }
}

impl<T> DerefMut for List<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len as usize]
    }
}

/// Writes to the end of a [`List`]. It holds the length in a register until it is dropped.
pub(super) struct Appender<'a, T> {
    items: &'a mut [T],
    /// Narrow, so that adding to it cannot overflow an index and one bounds check serves.
    len: u32,
    list_len: &'a mut u32,
}

impl<'a, T> Appender<'a, T> {
    /// Fills a slice from its start, and counts into `len`.
    #[inline(always)]
    pub(super) fn over(items: &'a mut [T], len: &'a mut u32) -> Self {
        Self {
            items,
            len: 0,
            list_len: len,
        }
    }

    #[inline(always)]
    pub(super) fn has_room(&self, count: usize) -> bool {
        self.len as usize + count <= self.items.len()
    }

    /// The next `N` places, of which the first `kept` join the list.
    #[inline(always)]
    pub(super) fn window<const N: usize>(&mut self, kept: usize) -> &mut [T; N] {
        self.places(N, kept).try_into().expect("there are N")
    }

    #[inline(always)]
    pub(super) fn push_if(&mut self, condition: bool, item: T) {
        *self.window(usize::from(condition)) = [item];
    }

    #[inline(always)]
    fn places(&mut self, count: usize, kept: usize) -> &mut [T] {
        let start = self.len as usize;
        self.len += kept as u32;
        &mut self.items[start..start + count]
    }
}

impl Appender<'_, u32> {
    /// Appends the chosen items one by one, and so needs no more room than they take. Without shuffles
    /// it is also faster than `compress`, and far quicker to compile.
    #[inline(always)]
    pub(super) fn push_each(&mut self, items: &[u32], chosen: u64) {
        let kept = chosen.count_ones() as usize;
        gather(items, chosen, self.places(kept, kept));
    }

    /// Appends the chosen lanes, in order. It needs room for all of them.
    #[inline(always)]
    pub(super) fn push_lanes<S: Simd, V: SimdInt<S, Element = u32>>(
        &mut self,
        simd: S,
        lanes: V,
        chosen: V::Mask,
    ) {
        let bits = chosen.to_bitmask();
        if !can_shuffle(simd) {
            return self.push_each(lanes.as_slice(), bits);
        }
        let kept = bits.count_ones() as usize;
        lanes
            .compress(chosen)
            .store_slice(self.places(V::LEN, kept));
    }
}

/// Whether the level can move lanes to places that are chosen at run time.
#[inline(always)]
pub(super) fn can_shuffle<S: Simd>(simd: S) -> bool {
    match simd.level() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        fearless_simd::Level::Sse2(_) => false,
        level => !level.is_fallback(),
    }
}

#[inline(never)]
fn gather(items: &[u32], chosen: u64, places: &mut [u32]) {
    for (place, at) in places.iter_mut().zip(Ones(chosen)) {
        *place = items[at];
    }
}

impl<T> Drop for Appender<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.list_len = self.len;
    }
}
