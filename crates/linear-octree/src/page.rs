//! The leaves, and the arena that holds them.

use std::mem;

use crate::Aabb;
use crate::cut::Fill;
use crate::free_pages::FreePages;
use crate::home::Home;
use crate::node::{Fit, Seat};
use crate::padded::Padded;
use crate::sketch::{Frame, Sketch};
use crate::threads::Threads;
use crate::tree::bytes;

/// The objects that a page has room for.
pub const PAGE_SLOTS: usize = 64;

/// Only a tree's sole page may hold fewer than the least. Packing makes wide culls a tenth faster.
pub(crate) const PAGE_FILL: Fill = Fill {
    least: 24,
    most: PAGE_SLOTS,
    packed: 4,
};

/// The objects in or near one range of keys, in the first slots and in no promised order.
///
/// How many there are is kept in the page's link, so copying its ids reads nothing else.
/// Free slots mean nothing; they are room to insert without moving anything.
#[derive(Clone, Copy, Debug)]
pub struct Page<'a> {
    /// What the sketch is measured in.
    pub frame: &'a Frame,
    /// The boxes, roughly. Queries read this first.
    pub sketch: &'a Sketch,
    /// The caller's ids.
    pub ids: &'a [u32; PAGE_SLOTS],
    /// The caller's boxes. They are read one at a time, so each lies together.
    pub boxes: &'a [Aabb; PAGE_SLOTS],
}

/// What only edits need of a page.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct PageState {
    /// During an edit, a bit for each slot whose object is to be evicted.
    pub(crate) leavers: u64,
    pub(crate) home: Home,
    /// Around the objects and within the home. A refit makes it tight.
    pub(crate) bounds: Padded,
    /// A free page has none.
    pub(crate) seat: Option<Seat>,
    pub(crate) sizes: [u8; 2],
    pub(crate) len: u8,
    /// Whether its objects or their tags have changed since the tags' span was taken.
    pub(crate) is_retagged: bool,
}

impl PageState {
    pub(crate) const FREE: Self = Self {
        leavers: 0,
        home: Home::ANYWHERE,
        bounds: Padded::EMPTY,
        seat: None,
        sizes: [0; 2],
        len: 0,
        is_retagged: true,
    };

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len.into()
    }

    #[inline]
    pub(crate) fn fit(&self) -> Fit {
        let [least_size, greatest_size] = self.sizes;
        Fit {
            bounds: self.bounds,
            least_size,
            greatest_size,
        }
    }

    #[inline]
    pub(crate) fn set_fit(&mut self, fit: Fit) {
        (self.bounds, self.sizes) = (fit.bounds, [fit.least_size, fit.greatest_size]);
    }
}

/// A page, for writing.
#[derive(Debug)]
pub(crate) struct PageMut<'a> {
    pub(crate) frame: &'a mut Frame,
    pub(crate) sketch: &'a mut Sketch,
    pub(crate) ids: &'a mut [u32; PAGE_SLOTS],
    pub(crate) boxes: &'a mut [Aabb; PAGE_SLOTS],
    pub(crate) state: &'a mut PageState,
}

pub(crate) const CHUNK_PAGES: usize = 16;

/// Some pages, a column for each part, so that a walk which needs one part reads no other.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Chunk {
    pub(crate) sketches: [Sketch; CHUNK_PAGES],
    pub(crate) ids: [[u32; PAGE_SLOTS]; CHUNK_PAGES],
    pub(crate) frames: [Frame; CHUNK_PAGES],
    pub(crate) states: [PageState; CHUNK_PAGES],
    pub(crate) boxes: [[Aabb; PAGE_SLOTS]; CHUNK_PAGES],
}

const _: () = assert!(size_of::<Chunk>() == CHUNK_PAGES * 2260);

impl Chunk {
    fn new() -> Box<Self> {
        Box::new(Self {
            sketches: [Sketch::BLANK; CHUNK_PAGES],
            ids: [[0; PAGE_SLOTS]; CHUNK_PAGES],
            frames: [Frame::default(); CHUNK_PAGES],
            states: [PageState::FREE; CHUNK_PAGES],
            boxes: [[Aabb::new([0.0; 3], [0.0; 3]); PAGE_SLOTS]; CHUNK_PAGES],
        })
    }

    /// The page with an index, which is one of this chunk's.
    #[inline]
    pub(crate) fn page_mut(&mut self, index: u32) -> PageMut<'_> {
        let at = index as usize % CHUNK_PAGES;
        PageMut {
            frame: &mut self.frames[at],
            sketch: &mut self.sketches[at],
            ids: &mut self.ids[at],
            boxes: &mut self.boxes[at],
            state: &mut self.states[at],
        }
    }
}

/// All of a tree's pages, in chunks: growing one big `Vec` would copy the tree within one frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct PageArena {
    pub(crate) chunks: Vec<Box<Chunk>>,
    /// The pages that have been handed out, the free ones included.
    len: u32,
    pub(crate) free: FreePages,
}

/// The pages, for reading. It is passed by value, so a kernel keeps it in registers.
#[derive(Clone, Copy, Debug)]
pub struct Pages<'a> {
    chunks: &'a [Box<Chunk>],
}

impl<'a> Pages<'a> {
    /// The page at an index.
    #[inline]
    #[must_use]
    pub fn get(self, index: u32) -> Page<'a> {
        let (chunk, at) = (
            &self.chunks[index as usize / CHUNK_PAGES],
            index as usize % CHUNK_PAGES,
        );
        Page {
            frame: &chunk.frames[at],
            sketch: &chunk.sketches[at],
            ids: &chunk.ids[at],
            boxes: &chunk.boxes[at],
        }
    }
}

impl PageArena {
    #[inline]
    pub(crate) fn read(&self) -> Pages<'_> {
        Pages {
            chunks: &self.chunks,
        }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, index: u32) -> PageMut<'_> {
        self.chunks[index as usize / CHUNK_PAGES].page_mut(index)
    }

    #[inline]
    pub(crate) fn state(&self, index: u32) -> &PageState {
        &self.chunks[index as usize / CHUNK_PAGES].states[index as usize % CHUNK_PAGES]
    }

    /// Hands out an empty page, if possible near another.
    pub(crate) fn allocate(&mut self, near: u32) -> u32 {
        let index = self.free.take(near, self.len()).unwrap_or_else(|| {
            self.resize(self.len() + 1, Threads::One);
            self.len - 1
        });
        *self.get_mut(index).state = PageState::FREE;
        index
    }

    pub(crate) fn release(&mut self, index: u32) {
        *self.get_mut(index).state = PageState::FREE;
        self.free.insert(index);
    }

    /// Swaps a page in use with another, which may be free. Both then need a refit.
    pub(crate) fn swap(&mut self, page: u32, other: u32) {
        if self.state(other).seat.is_none() {
            self.free.remove(other);
            self.free.insert(page);
        }
        let from = self.get_mut(page);
        let mut held = (*from.ids, *from.boxes, *from.state);
        for index in [other, page] {
            let to = self.get_mut(index);
            mem::swap(to.ids, &mut held.0);
            mem::swap(to.boxes, &mut held.1);
            mem::swap(to.state, &mut held.2);
        }
    }

    /// Counts the first `len` pages as handed out, whatever they hold. None may be free.
    pub(crate) fn resize(&mut self, len: usize, threads: Threads) {
        threads.grow(&mut self.chunks, len.div_ceil(CHUNK_PAGES), Chunk::new);
        self.len = len as u32;
    }

    pub(crate) fn clear(&mut self) {
        self.len = 0;
        self.free.clear();
    }

    pub(crate) fn len(&self) -> usize {
        self.len as usize
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.chunks.len() * size_of::<Chunk>() + bytes(&self.chunks) + self.free.heap_bytes()
    }
}
