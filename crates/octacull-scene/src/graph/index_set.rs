//! A set of slots that lists them in memory order, without sorting.

use std::iter;

/// A bit for each index, and a bit for each word of those, so that empty stretches cost little.
#[derive(Clone, Debug, Default)]
pub(crate) struct IndexSet {
    words: Vec<u64>,
    /// Set where a word has had a bit set since the set was last cleared.
    touched: Vec<u64>,
}

impl IndexSet {
    /// Makes room for the indexes below `bound`. No others may be passed to any method.
    pub(crate) fn cover(&mut self, bound: usize) {
        if self.words.len() * 64 < bound {
            self.words.resize(bound.div_ceil(64), 0);
            self.touched.resize(self.words.len().div_ceil(64), 0);
        }
    }

    /// Whether nothing has been inserted since the set was last cleared.
    pub(crate) fn is_untouched(&self) -> bool {
        self.touched.iter().fold(0, |all, bits| all | bits) == 0
    }

    #[inline]
    pub(crate) fn contains(&self, index: u32) -> bool {
        let (word, bit) = split(index);
        self.words[word] & bit != 0
    }

    #[inline]
    pub(crate) fn insert(&mut self, index: u32) {
        let (word, bit) = split(index);
        self.words[word] |= bit;
        let (word, bit) = split(index / 64);
        self.touched[word] |= bit;
    }

    #[inline]
    pub(crate) fn remove(&mut self, index: u32) {
        let (word, bit) = split(index);
        self.words[word] &= !bit;
    }

    pub(crate) fn set(&mut self, index: u32, is_in: bool) {
        if is_in {
            self.insert(index);
        } else {
            self.remove(index);
        }
    }

    /// Replaces the contents of `ascending` with the set's.
    pub(crate) fn list(&self, ascending: &mut Vec<u32>) {
        self.list_shared_with(self, ascending);
    }

    /// The same, for those that are in another set too.
    pub(crate) fn list_shared_with(&self, other: &Self, ascending: &mut Vec<u32>) {
        /// Indexes are written so many at a time, right or wrong, so that few branches are guessed.
        const STRIDE: usize = 8;

        ascending.clear();
        let touched = self.touched.iter().zip(&other.touched);
        for word in set_bits(touched.map(|(ours, theirs)| ours & theirs)) {
            let mut bits = self.words[word as usize] & other.words[word as usize];
            let end = ascending.len() + bits.count_ones() as usize;
            while bits != 0 {
                ascending.extend_from_slice(&[(); STRIDE].map(|()| word * 64 + pop(&mut bits)));
            }
            ascending.truncate(end);
        }
    }

    pub(crate) fn clear(&mut self) {
        for word in set_bits(self.touched.iter().copied()) {
            self.words[word as usize] = 0;
        }
        self.touched.fill(0);
    }
}

#[inline]
fn split(index: u32) -> (usize, u64) {
    (index as usize / 64, 1 << (index % 64))
}

/// The places of the set bits in a row of words.
fn set_bits(words: impl Iterator<Item = u64>) -> impl Iterator<Item = u32> {
    (0..).zip(words).flat_map(|(word, mut bits)| {
        iter::from_fn(move || (bits != 0).then(|| word * 64 + pop(&mut bits)))
    })
}

/// Clears the lowest set bit, and returns its place: 64 if there is none.
#[inline]
fn pop(bits: &mut u64) -> u32 {
    let place = bits.trailing_zeros();
    *bits &= bits.wrapping_sub(1);
    place
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_behaves_as_a_sorted_set() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut set, mut ascending) = (IndexSet::default(), Vec::new());
        for bound in [1, 64, 65, 300, 4096, 4097, 100_000] {
            set.cover(bound as usize);
            let mut twin = BTreeSet::new();
            for _ in 0..2000 {
                let index = random.u32(..bound);
                assert_eq!(set.contains(index), twin.contains(&index));
                if random.u8(..3) == 0 {
                    set.remove(index);
                    twin.remove(&index);
                } else {
                    set.insert(index);
                    twin.insert(index);
                }
            }
            assert!(!set.is_untouched());
            set.list(&mut ascending);
            assert_eq!(ascending, Vec::from_iter(twin));
            set.clear();
            assert!(set.is_untouched());
        }
    }
}
