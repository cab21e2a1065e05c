//! What a walk has yet to visit, roughly nearest first.
//!
//! A heap would mispredict at every level. This is a bucket queue: the leading bits of a distance
//! name its bucket, sixteen to an octave, and a bit for each says which have entries.

use super::footprint::Footprint;
use crate::kernel::Tests;

const DROPPED_BITS: u32 = 19;
const BUCKETS: usize = 1 << (31 - DROPPED_BITS);
const END: u32 = u32::MAX;

/// A part of the tree.
#[derive(Clone, Copy, Debug)]
pub(super) enum Item {
    Node {
        index: u32,
        height: u32,
        tests: Tests,
    },
    Page {
        link: u32,
        tests: Tests,
    },
    Object(Place),
}

/// Where an object is stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub(super) page: u32,
    pub(super) slot: u32,
}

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
    /// The objects that were not hidden when their turn came.
    pub(super) survivors: Vec<(Place, Footprint)>,
}

impl Queue {
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.survivors.clear();
        self.heads.resize(BUCKETS, END);
        self.filled.clear();
        self.filled.resize(BUCKETS / 64, 0);
        self.first_word = self.filled.len();
    }

    /// `distance` counts from the nearest thing there is.
    #[inline(always)]
    pub(super) fn push(&mut self, distance: f32, item: Item, footprint: Footprint) {
        let bucket = (distance.to_bits().cast_signed().max(0) >> DROPPED_BITS) as usize;
        let (word, bit) = (bucket / 64, 1 << (bucket % 64));
        let is_filled = self.filled[word] & bit != 0;
        let next = if is_filled { self.heads[bucket] } else { END };
        self.heads[bucket] = self.entries.len() as u32;
        self.entries.push(Entry {
            item,
            footprint,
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
