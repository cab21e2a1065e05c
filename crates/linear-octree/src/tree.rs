//! The tree's parts.

use std::fmt;

use crate::Aabb;
use crate::key::SizeClasses;
use crate::node::{Node, Separators};
use crate::page::{PageArena, Pages};

/// A spatial index of boxes, each under a `u32` id of the caller's.
///
/// Objects lie in Morton order, in pages cut at octree cell borders. The same objects give the same
/// tree, in whatever order they come.
#[derive(Clone)]
pub struct Octree {
    pub(crate) pages: PageArena,
    pub(crate) nodes: Vec<Node>,
    /// Indexed as `nodes` is.
    pub(crate) separators: Vec<Separators>,
    /// Always a node, though it may have no children.
    pub(crate) root: u32,
    /// The levels of nodes: at least 1. All pages lie below the last.
    pub(crate) height: u32,
    /// Boxes with no centre to sort by, exactly as they were given.
    pub(crate) unbounded: Vec<(u32, Aabb)>,
    pub(crate) classes: SizeClasses,
    pub(crate) len: usize,
}

impl Octree {
    /// The number of objects.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no objects.
    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bytes that the tree holds on the heap, spare room included.
    #[must_use]
    pub fn heap_bytes(&self) -> usize {
        fn bytes<T>(items: &Vec<T>) -> usize {
            items.capacity() * size_of::<T>()
        }
        self.pages.heap_bytes()
            + bytes(&self.nodes)
            + bytes(&self.separators)
            + bytes(&self.unbounded)
    }
}

impl fmt::Debug for Octree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Octree")
            .field("len", &self.len)
            .finish_non_exhaustive()
    }
}

/// What a query reads of a tree.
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
}

impl<'a> Layout<'a> {
    /// Opens a tree for reading.
    #[inline]
    #[must_use]
    pub fn of(tree: &'a Octree) -> Self {
        let Octree {
            pages,
            nodes,
            root,
            height,
            unbounded,
            ..
        } = tree;
        Self {
            pages: pages.read(),
            nodes,
            root: *root,
            height: *height,
            unbounded,
        }
    }
}
