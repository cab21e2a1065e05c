//! The leaves, and the arena that holds them.

use crate::Aabb;
use crate::cut::Fill;
use crate::padded::Padded;
use crate::sketch::{Frame, Sketch};

/// The objects that a page has room for.
pub const PAGE_SLOTS: usize = 64;

/// Only a tree's sole page may hold fewer than the least. Packing makes wide culls a tenth faster.
pub(crate) const PAGE_FILL: Fill = Fill {
    least: 24,
    most: PAGE_SLOTS,
    packed: 4,
};

/// The objects of one range of keys, in the first slots and in no promised order.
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

const CHUNK_PAGES: usize = 16;

/// Some pages, a column for each part, so that a walk which needs one part reads no other.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Chunk {
    pub(crate) sketches: [Sketch; CHUNK_PAGES],
    pub(crate) ids: [[u32; PAGE_SLOTS]; CHUNK_PAGES],
    pub(crate) frames: [Frame; CHUNK_PAGES],
    pub(crate) boxes: [[Aabb; PAGE_SLOTS]; CHUNK_PAGES],
}

const _: () = assert!(size_of::<Chunk>() == CHUNK_PAGES * 2196);

/// All of a tree's pages, in chunks: growing one big `Vec` would copy the tree within one frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct PageArena {
    pub(crate) chunks: Vec<Box<Chunk>>,
    len: u32,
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

    /// Adds a page of 1 to 64 bounded objects. Returns its index and the box around them.
    pub(crate) fn push(&mut self, objects: impl Iterator<Item = (u32, Aabb)>) -> (u32, Padded) {
        let (index, at) = (self.len, self.len() % CHUNK_PAGES);
        if at == 0 {
            self.chunks.push(Box::new(Chunk {
                sketches: [Sketch::BLANK; CHUNK_PAGES],
                ids: [[0; PAGE_SLOTS]; CHUNK_PAGES],
                frames: [Frame::default(); CHUNK_PAGES],
                boxes: [[Aabb::new([0.0; 3], [0.0; 3]); PAGE_SLOTS]; CHUNK_PAGES],
            }));
        }
        self.len += 1;

        let chunk = &mut self.chunks[index as usize / CHUNK_PAGES];
        let mut len = 0;
        for (id, aabb) in objects {
            (chunk.ids[at][len], chunk.boxes[at][len]) = (id, aabb);
            len += 1;
        }
        let padded = chunk.boxes[at][..len].iter().map(Padded::new);
        let union = padded.clone().fold(Padded::EMPTY, Padded::union);
        let frame = Frame::around(union);
        chunk.frames[at] = frame;
        for (slot, bounds) in padded.enumerate() {
            chunk.sketches[at].set(slot, frame.insets(bounds));
        }
        (index, union)
    }

    pub(crate) fn len(&self) -> usize {
        self.len as usize
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.chunks.len() * size_of::<Chunk>() + self.chunks.capacity() * size_of::<Box<Chunk>>()
    }
}
