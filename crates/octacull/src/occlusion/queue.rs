//! What a walk has yet to visit, roughly nearest first.
//!
//! A heap would mispredict at every level. This is a bucket queue: the leading bits of a distance
//! name its bucket, sixteen to an octave, and a bit for each says which have entries.

use super::footprint::Footprint;
use super::opener::{Found, Item, Place};

const DROPPED_BITS: u32 = 19;
const BUCKETS: usize = 1 << (31 - DROPPED_BITS);
const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Entry {
    item: Item,
    footprint: Footprint,
    next: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    entries: Vec<Entry>,
    /// The last entry of each bucket that is `filled`.
    heads: Vec<u32>,
    filled: Vec<u64>,
    /// No word of `filled` before this has a bit set.
    first_word: usize,
    least_distance: f32,
    /// The objects that were not hidden when their turn came.
    pub(super) survivors: Vec<(Place, Footprint)>,
}

impl Queue {
    /// Distances will be counted from the least, so that a camera far from its scene still sorts it.
    pub(super) fn clear(&mut self, least_distance: f32) {
        self.least_distance = least_distance;
        self.entries.clear();
        self.survivors.clear();
        self.heads.resize(BUCKETS, END);
        self.filled.clear();
        self.filled.resize(BUCKETS / 64, 0);
        self.first_word = self.filled.len();
    }

    #[inline(always)]
    pub(super) fn push(&mut self, found: &Found) {
        let distance = found.distance - self.least_distance;
        let bucket = (distance.to_bits().cast_signed().max(0) >> DROPPED_BITS) as usize;
        let (word, bit) = (bucket / 64, 1 << (bucket % 64));
        let is_filled = self.filled[word] & bit != 0;
        let next = if is_filled { self.heads[bucket] } else { END };
        self.heads[bucket] = self.entries.len() as u32;
        self.entries.push(Entry {
            item: found.item,
            footprint: found.footprint,
            next,
        });
        self.filled[word] |= bit;
        self.first_word = self.first_word.min(word);
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<(Item, Footprint)> {
        while *self.filled.get(self.first_word)? == 0 {
            self.first_word += 1;
        }
        let word = &mut self.filled[self.first_word];
        let bit = word.trailing_zeros();
        let head = &mut self.heads[self.first_word * 64 + bit as usize];
        let entry = self.entries[*head as usize];
        *head = entry.next;
        *word ^= u64::from(entry.next == END) << bit;
        Some((entry.item, entry.footprint))
    }
}
