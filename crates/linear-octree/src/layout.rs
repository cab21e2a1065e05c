//! What `octacull` needs of the tree's insides. Not public API: any release may change it.

use fearless_simd::Level;

pub use crate::error::{MAX_OBJECTS, absent_id, check_box, check_count, check_distance_range};
pub use crate::node::{FANOUT, Node, PageLink};
pub use crate::ones::Ones;
pub use crate::pack::pack;
pub use crate::padded::{PADDING, Padded, is_bounded};
pub use crate::page::{PAGE_SLOTS, Page, Pages};
pub use crate::prefetch::{prefetch, prefetch_both_ends, prefetch_lines, prefetched};
pub use crate::rows::{Row, Rows};
pub use crate::size::size_code;
pub use crate::sketch::{Frame, HALF_STEPS, SKETCH_LANES, Sketch};
use crate::tags::TagArena;
pub use crate::tags::{NodeTags, PageTags, TagColumns, Tags};
pub use crate::validate::{Fault, count_strays, validate};
use crate::{Aabb, Octree};

/// What a query reads of a tree. Some pages and nodes may be free: only links lead to live ones.
#[derive(Clone, Copy, Debug)]
pub struct Layout<'a> {
    /// The leaves.
    pub pages: Pages<'a>,
    /// The inner nodes.
    pub nodes: &'a [Node],
    /// The index of the top node.
    pub root: u32,
    /// The levels of nodes. The last level's links lead to pages.
    pub height: u32,
    /// The objects that are in no page.
    pub unbounded: &'a [(u32, Aabb)],
    /// Without these, every object in a page has [`Tags::DEFAULT`]. Setting any tag makes them.
    pub tags: Option<TagColumns<'a>>,
    /// What the tree's own kernels run on.
    pub level: Level,
    tree: &'a Octree,
}

impl<'a> Layout<'a> {
    /// Opens a tree for reading.
    #[inline]
    #[must_use]
    pub fn of(tree: &'a Octree) -> Self {
        Self {
            pages: tree.pages.read(),
            nodes: &tree.nodes.nodes,
            root: tree.nodes.root,
            height: tree.nodes.height,
            unbounded: &tree.unbounded,
            tags: tree.tags.as_ref().map(TagArena::read),
            level: tree.level,
            tree,
        }
    }

    /// An object's tags, or the default ones for an absent id.
    #[inline]
    #[must_use]
    pub fn tags_of(&self, id: u32) -> Tags {
        self.tree.tags_of(id).unwrap_or(Tags::DEFAULT)
    }

    /// The part of [`Octree::heap_bytes`] that is work lists.
    #[must_use]
    pub fn scratch_bytes(&self) -> usize {
        self.tree.scratch.heap_bytes()
    }
}

/// Makes a tree's edits and queries run on another level, so that tests can try them all.
pub fn set_level(tree: &mut Octree, level: Level) {
    tree.level = level;
}
