//! Whether an id is among a result's. The index is made when it is first wanted.

use std::mem;
use std::sync::{Mutex, OnceLock, PoisonError};

/// A bitmap is used if it takes no more than this many words for each id, or fits the allowance.
const WORDS_PER_ID: usize = 16;
const ALLOWANCE: usize = 1 << 15;

#[derive(Default)]
pub(super) struct Lookup {
    index: OnceLock<Index>,
    /// The last index's memory, for the next.
    spare: Mutex<Vec<u32>>,
}

enum Index {
    Bitmap(Vec<u32>),
    /// For ids that are spread too thinly.
    Sorted(Vec<u32>),
}

impl Lookup {
    #[inline]
    pub(super) fn clear(&mut self) {
        if let Some(Index::Bitmap(words) | Index::Sorted(words)) = self.index.take() {
            // A new mutex would allocate on some systems, such as Apple's.
            *self.spare.get_mut().unwrap_or_else(PoisonError::into_inner) = words;
        }
    }

    /// `ids` must be the same from one `clear` to the next.
    #[inline]
    pub(super) fn contains(&self, ids: &[u32], id: u32) -> bool {
        match self.index.get_or_init(|| self.build(ids)) {
            Index::Bitmap(words) => {
                (words.get(word_of(id))).is_some_and(|word| word & bit_of(id) != 0)
            }
            Index::Sorted(sorted) => sorted.binary_search(&id).is_ok(),
        }
    }

    fn build(&self, ids: &[u32]) -> Index {
        let mut words = mem::take(&mut *self.spare.lock().unwrap_or_else(PoisonError::into_inner));
        words.clear();
        let needed = ids.iter().copied().max().map_or(0, |id| word_of(id) + 1);
        if needed <= ALLOWANCE || needed / WORDS_PER_ID <= ids.len() {
            words.resize(needed, 0);
            ids.iter().for_each(|&id| words[word_of(id)] |= bit_of(id));
            Index::Bitmap(words)
        } else {
            words.extend_from_slice(ids);
            words.sort_unstable();
            Index::Sorted(words)
        }
    }
}

/// The copy makes an index of its own.
impl Clone for Lookup {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[inline]
fn word_of(id: u32) -> usize {
    (id / u32::BITS) as usize
}

#[inline]
fn bit_of(id: u32) -> u32 {
    1 << (id % u32::BITS)
}
