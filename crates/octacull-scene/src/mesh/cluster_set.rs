//! The clusters that are still to be drawn, as bits. Reading them back sorts them.

#[cfg(feature = "bsp")]
use linear_octree::layout::Ones;

pub(super) const WORD_BITS: usize = u64::BITS as usize;

/// With more words than this for each cluster, sorting those in use beats looking through all.
const SPARSE: usize = 8;

/// A set of one mesh's clusters. No call takes time for the clusters that are not in it.
#[derive(Clone, Default)]
pub(crate) struct ClusterSet {
    words: Vec<u64>,
    /// In ascending order, the words that may not be zero.
    used: Vec<u32>,
}

impl ClusterSet {
    /// Makes this the set of `members`, out of `clusters` in all.
    pub(crate) fn refill(&mut self, members: &[u32], clusters: usize) {
        for word in self.used.drain(..) {
            self.words[word as usize] = 0;
        }
        let word_count = clusters.div_ceil(WORD_BITS);
        if self.words.len() < word_count {
            self.words.resize(word_count, 0);
        }
        let words = &mut self.words[..word_count];

        let place = |member: u32| (member as usize / WORD_BITS, 1 << (member % u64::BITS));
        if word_count <= SPARSE * members.len() {
            for (word, bit) in members.iter().copied().map(place) {
                words[word] |= bit;
            }
            self.used.extend(0..word_count as u32);
        } else {
            for (word, bit) in members.iter().copied().map(place) {
                if words[word] == 0 {
                    self.used.push(word as u32);
                }
                words[word] |= bit;
            }
            self.used.sort_unstable();
        }
    }

    #[cfg(feature = "bsp")]
    #[inline]
    pub(crate) fn contains(&self, cluster: usize) -> bool {
        self.words[cluster / WORD_BITS] >> (cluster % WORD_BITS) & 1 == 1
    }

    /// Asks of each member, in ascending order, whether it stays.
    #[cfg(feature = "bsp")]
    #[inline]
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for word in self.used.iter().map(|&word| word as usize) {
            let mut kept = 0;
            for bit in Ones(self.words[word]) {
                kept |= u64::from(keep(word * WORD_BITS + bit)) << bit;
            }
            self.words[word] = kept;
        }
    }

    /// The number and the bits of each word that may have members, in ascending order.
    pub(super) fn words(&self) -> impl Iterator<Item = (usize, u64)> {
        let numbers = self.used.iter().map(|&word| word as usize);
        numbers.map(|word| (word, self.words[word]))
    }
}
