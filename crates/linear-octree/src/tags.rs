//! What queries filter by, in columns that exist only once a caller has set one.

use crate::node::FANOUT;
use crate::page::{CHUNK_PAGES, PAGE_SLOTS};
use crate::tree::bytes;

/// An object's layers, and the distances between which it is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tags {
    /// A bit for each layer that it is on.
    pub layers: u32,
    /// Where its range begins: not NaN, and not negative.
    pub near: f32,
    /// Where its range ends: not below `near`.
    pub far: f32,
}

impl Tags {
    /// Those of an object that has been given none.
    pub const DEFAULT: Self = Self {
        layers: u32::MAX,
        near: 0.0,
        far: f32::INFINITY,
    };
}

/// The extremes of some objects' tags.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TagSpan {
    least: Tags,
    greatest: Tags,
}

impl TagSpan {
    /// Adds nothing to a union.
    pub(crate) const EMPTY: Self = Self {
        least: Tags {
            layers: u32::MAX,
            near: f32::INFINITY,
            far: f32::INFINITY,
        },
        greatest: Tags {
            layers: 0,
            near: 0.0,
            far: 0.0,
        },
    };

    #[inline]
    pub(crate) const fn of(tags: Tags) -> Self {
        Self {
            least: tags,
            greatest: tags,
        }
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        // Distances are not negative, so their bits are in their order, and integers vectorise.
        let least = |a: f32, b: f32| f32::from_bits(a.to_bits().min(b.to_bits()));
        let greatest = |a: f32, b: f32| f32::from_bits(a.to_bits().max(b.to_bits()));
        Self {
            least: Tags {
                layers: self.least.layers & other.least.layers,
                near: least(self.least.near, other.least.near),
                far: least(self.least.far, other.least.far),
            },
            greatest: Tags {
                layers: self.greatest.layers | other.greatest.layers,
                near: greatest(self.greatest.near, other.greatest.near),
                far: greatest(self.greatest.far, other.greatest.far),
            },
        }
    }
}

/// The [`Tags`] of a page's objects, by slot. Those of free slots mean nothing.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
#[expect(missing_docs, reason = "as in `Tags`")]
pub struct PageTags {
    pub layers: [u32; PAGE_SLOTS],
    pub near: [f32; PAGE_SLOTS],
    pub far: [f32; PAGE_SLOTS],
    /// Of the slots in use, as of the last [`PageTags::respan`].
    pub(crate) span: TagSpan,
}

impl PageTags {
    const DEFAULT: Self = Self {
        layers: [Tags::DEFAULT.layers; PAGE_SLOTS],
        near: [Tags::DEFAULT.near; PAGE_SLOTS],
        far: [Tags::DEFAULT.far; PAGE_SLOTS],
        span: TagSpan::of(Tags::DEFAULT),
    };

    /// One slot's tags.
    #[inline]
    #[must_use]
    pub fn get(&self, slot: usize) -> Tags {
        Tags {
            layers: self.layers[slot],
            near: self.near[slot],
            far: self.far[slot],
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, slot: usize, Tags { layers, near, far }: Tags) {
        (self.layers[slot], self.near[slot], self.far[slot]) = (layers, near, far);
    }

    /// Brings the span up to date, and says whether that changed it.
    pub(crate) fn respan(&mut self, len: usize) -> bool {
        let span = (0..len.min(PAGE_SLOTS))
            .map(|slot| TagSpan::of(self.get(slot)))
            .fold(TagSpan::EMPTY, TagSpan::union);
        std::mem::replace(&mut self.span, span) != span
    }
}

/// The extremes of the tags below each of a node's children. Those of free slots mean nothing.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
#[expect(missing_docs, reason = "the names say it all")]
pub struct NodeTags {
    pub any_layers: [u32; FANOUT],
    pub all_layers: [u32; FANOUT],
    pub least_near: [f32; FANOUT],
    pub greatest_near: [f32; FANOUT],
    pub least_far: [f32; FANOUT],
    pub greatest_far: [f32; FANOUT],
}

impl NodeTags {
    const DEFAULT: Self = Self {
        any_layers: [Tags::DEFAULT.layers; FANOUT],
        all_layers: [Tags::DEFAULT.layers; FANOUT],
        least_near: [Tags::DEFAULT.near; FANOUT],
        greatest_near: [Tags::DEFAULT.near; FANOUT],
        least_far: [Tags::DEFAULT.far; FANOUT],
        greatest_far: [Tags::DEFAULT.far; FANOUT],
    };

    pub(crate) fn get(&self, slot: usize) -> TagSpan {
        TagSpan {
            least: Tags {
                layers: self.all_layers[slot],
                near: self.least_near[slot],
                far: self.least_far[slot],
            },
            greatest: Tags {
                layers: self.any_layers[slot],
                near: self.greatest_near[slot],
                far: self.greatest_far[slot],
            },
        }
    }

    pub(crate) fn set(&mut self, slot: usize, TagSpan { least, greatest }: TagSpan) {
        (self.all_layers[slot], self.any_layers[slot]) = (least.layers, greatest.layers);
        (self.least_near[slot], self.greatest_near[slot]) = (least.near, greatest.near);
        (self.least_far[slot], self.greatest_far[slot]) = (least.far, greatest.far);
    }

    /// Of the first `len` children together.
    pub(crate) fn span(&self, len: usize) -> TagSpan {
        (0..len)
            .map(|slot| self.get(slot))
            .fold(TagSpan::EMPTY, TagSpan::union)
    }
}

/// The tags of every page and node, indexed as those are.
#[derive(Clone, Debug, Default)]
pub(crate) struct TagArena {
    chunks: Vec<Box<[PageTags; CHUNK_PAGES]>>,
    pub(crate) nodes: Vec<NodeTags>,
}

impl TagArena {
    /// The same memory, holding the default tags.
    pub(crate) fn reset(mut self) -> Self {
        self.chunks
            .iter_mut()
            .for_each(|chunk| chunk.fill(PageTags::DEFAULT));
        self.nodes.clear();
        self
    }

    /// Makes room for so many pages and nodes. What is new holds the default tags.
    pub(crate) fn cover(&mut self, pages: usize, nodes: usize) {
        while self.chunks.len() * CHUNK_PAGES < pages {
            self.chunks.push(Box::new([PageTags::DEFAULT; CHUNK_PAGES]));
        }
        if self.nodes.len() < nodes {
            self.nodes.resize(nodes, NodeTags::DEFAULT);
        }
    }

    #[inline]
    pub(crate) fn page_mut(&mut self, index: u32) -> &mut PageTags {
        &mut self.chunks[index as usize / CHUNK_PAGES][index as usize % CHUNK_PAGES]
    }

    #[inline]
    pub(crate) fn read(&self) -> TagColumns<'_> {
        TagColumns {
            chunks: &self.chunks,
            nodes: &self.nodes,
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.chunks.len() * size_of::<[PageTags; CHUNK_PAGES]>()
            + bytes(&self.chunks)
            + bytes(&self.nodes)
    }
}

/// The tags, for reading.
#[derive(Clone, Copy, Debug)]
pub struct TagColumns<'a> {
    chunks: &'a [Box<[PageTags; CHUNK_PAGES]>],
    nodes: &'a [NodeTags],
}

impl<'a> TagColumns<'a> {
    /// Those of the page at an index.
    #[inline]
    #[must_use]
    pub fn page(self, index: u32) -> &'a PageTags {
        &self.chunks[index as usize / CHUNK_PAGES][index as usize % CHUNK_PAGES]
    }

    /// Those of the node at an index.
    #[inline]
    #[must_use]
    pub fn node(self, index: u32) -> &'a NodeTags {
        &self.nodes[index as usize]
    }
}
