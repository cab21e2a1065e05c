//! The pages that hold nothing, and which to hand out next.
//!
//! A cull is faster where pages that are neighbours in space are so in memory. A build makes them
//! so, and reusing a free page only where it lies keeps most of them so.

use crate::ones::Ones;
use crate::tree::bytes;

/// The pages in a neighbourhood: those of one word.
const NEAR: u32 = u64::BITS;

/// One page in so many may lie free in wait for a split nearby.
const RESERVE: usize = 32;

#[derive(Clone, Debug, Default)]
pub(crate) struct FreePages {
    /// A bit for each page.
    words: Vec<u64>,
    len: usize,
}

impl FreePages {
    pub(crate) fn insert(&mut self, page: u32) {
        let at = (page / NEAR) as usize;
        if at >= self.words.len() {
            self.words.resize(at + 1, 0);
        }
        self.words[at] |= 1 << (page % NEAR);
        self.len += 1;
    }

    /// Takes a page near another, or else any if too many of an arena's `pages` are free.
    pub(crate) fn take(&mut self, near: u32, pages: usize) -> Option<u32> {
        let mut at = (near / NEAR) as usize;
        if self.words.get(at).is_none_or(|&word| word == 0) {
            if self.len <= pages / RESERVE {
                return None;
            }
            // The last pages were made by splits all over the tree, and are nobody's neighbours.
            at = self.words.iter().rposition(|&word| word != 0)?;
        }
        let page = pages_of(at, self.words[at]).min_by_key(|page| page.abs_diff(near))?;
        self.remove(page);
        Some(page)
    }

    pub(crate) fn remove(&mut self, page: u32) {
        self.words[(page / NEAR) as usize] &= !(1 << (page % NEAR));
        self.len -= 1;
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        let words = self.words.iter().enumerate();
        words.flat_map(|(at, &word)| pages_of(at, word))
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn clear(&mut self) {
        self.words.clear();
        self.len = 0;
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        bytes(&self.words)
    }
}

fn pages_of(at: usize, word: u64) -> impl Iterator<Item = u32> {
    Ones(word).map(move |bit| at as u32 * NEAR + bit as u32)
}
