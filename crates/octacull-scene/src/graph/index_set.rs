//! A set of slots that lists them in memory order, without sorting.

use std::iter;

/// A bit for each index, and a bit for each word of those, so that empty stretches cost little.
#[derive(Clone, Debug, Default)]
pub(crate) struct IndexSet {
    words: Vec<u64>,
    /// Set where a word has been written to since the set was last cleared.
    touched: Vec<u64>,
    len: usize,
}

impl IndexSet {
    /// Makes room for the indexes below `bound`. No others may be passed to any method.
    pub(crate) fn cover(&mut self, bound: usize) {
        if self.words.len() * 64 < bound {
            self.words.resize(bound.div_ceil(64), 0);
            self.touched.resize(self.words.len().div_ceil(64), 0);
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub(crate) fn contains(&self, index: u32) -> bool {
        let (word, bit) = split(index);
        self.words[word] & bit != 0
    }

    /// Says whether the index is new.
    #[inline]
    pub(crate) fn insert(&mut self, index: u32) -> bool {
        let is_new = !self.contains(index);
        let (word, bit) = split(index);
        self.words[word] |= bit;
        let (word, bit) = split(index / 64);
        self.touched[word] |= bit;
        self.len += usize::from(is_new);
        is_new
    }

    /// Says whether the index was there.
    #[inline]
    pub(crate) fn remove(&mut self, index: u32) -> bool {
        let was_there = self.contains(index);
        let (word, bit) = split(index);
        self.words[word] &= !bit;
        self.len -= usize::from(was_there);
        was_there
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
        ascending.clear();
        ascending.reserve(self.len);
        for word in set_bits(&self.touched) {
            ascending.extend(ones(word * 64, self.words[word as usize]));
        }
    }

    pub(crate) fn clear(&mut self) {
        for word in set_bits(&self.touched) {
            self.words[word as usize] = 0;
        }
        self.touched.fill(0);
        self.len = 0;
    }
}

#[inline]
fn split(index: u32) -> (usize, u64) {
    (index as usize / 64, 1 << (index % 64))
}

fn set_bits(words: &[u64]) -> impl Iterator<Item = u32> {
    (0..)
        .zip(words)
        .flat_map(|(word, &bits)| ones(word * 64, bits))
}

/// The places of the set bits, counted from `first`.
#[inline]
fn ones(first: u32, mut bits: u64) -> impl Iterator<Item = u32> {
    iter::from_fn(move || {
        let place = (bits != 0).then(|| first + bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        place
    })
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
                if random.u8(..3) == 0 {
                    assert_eq!(set.remove(index), twin.remove(&index));
                } else {
                    assert_eq!(set.insert(index), twin.insert(index));
                }
                assert_eq!(set.len(), twin.len());
            }
            set.list(&mut ascending);
            assert_eq!(ascending, Vec::from_iter(twin));
            set.clear();
            assert!(set.is_empty());
        }
    }
}
