//! The nodes: their links, their transforms, and which of those are out of date.
//!
//! Nothing here recurses or keeps a depth, so a chain costs what a bush of its size does.

use std::iter;

use glam::Mat4;
use linear_octree::layout::prefetch;

use super::handle::{Generation, MAX_SLOTS, NodeId};
use super::index_set::IndexSet;
use super::list::{self, Link, Neighbours};
use super::transform::Local;
use super::{AHEAD, GraphError};

/// All that moving a node reads and writes, in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Node {
    pub(super) local: Local,
    generation: Generation,
    pub(super) parent: Link,
    first_child: Link,
    pub(super) first_object: Link,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct World(Mat4);

const _: () = assert!(size_of::<Node>() == 64 && size_of::<World>() == 64);

#[derive(Clone, Debug, Default)]
pub(super) struct Hierarchy {
    pub(super) nodes: Vec<Node>,
    siblings: Vec<Neighbours>,
    /// Unused for a node with no parent, whose world transform is its local one.
    worlds: Vec<World>,
    free: Vec<u32>,
    len: usize,
    /// The nodes that were moved since the last update.
    changed: IndexSet,
    /// Those of them that had children then. A child that came later is itself in `changed`.
    changed_parents: IndexSet,
    scratch: Vec<u32>,
}

impl Hierarchy {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.nodes.reserve(more);
        self.siblings.reserve(more);
        self.worlds.reserve(more);
    }

    pub(super) fn is_current(&self) -> bool {
        self.changed.is_empty()
    }

    #[inline]
    pub(super) fn index_of(&self, node: NodeId) -> Result<u32, GraphError> {
        match self.nodes.get(node.index as usize) {
            Some(slot) if slot.generation.is(node.tenant) => Ok(node.index),
            _ => Err(GraphError::StaleNode { node }),
        }
    }

    /// The handle of a node that is present.
    pub(super) fn id(&self, index: u32) -> NodeId {
        self.id_if_present(index).expect("links lead to nodes")
    }

    pub(super) fn id_if_present(&self, index: u32) -> Option<NodeId> {
        NodeId::of(index, self.nodes.get(index as usize)?.generation)
    }

    pub(super) fn add(&mut self, parent: Option<u32>, local: Local) -> Result<u32, GraphError> {
        let node = |vacant: Generation| Node {
            local,
            generation: vacant.occupied(),
            parent: Link::NONE,
            first_child: Link::NONE,
            first_object: Link::NONE,
        };
        let index = if let Some(index) = self.free.pop() {
            let slot = &mut self.nodes[index as usize];
            *slot = node(slot.generation);
            index
        } else if self.nodes.len() < MAX_SLOTS {
            self.nodes.push(node(Generation::default()));
            self.siblings.push(Neighbours::default());
            self.worlds.push(World(Mat4::IDENTITY));
            self.changed.cover(self.nodes.len());
            self.changed_parents.cover(self.nodes.len());
            self.nodes.len() as u32 - 1
        } else {
            return Err(GraphError::TooManyNodes);
        };
        self.len += 1;
        self.set_parent(index, parent);
        Ok(index)
    }

    /// Removes a node and its descendants, and hands over the head of each one's list of objects.
    pub(super) fn remove(&mut self, top: u32, mut orphans: impl FnMut(Link)) {
        self.set_parent(top, None);
        let mut doomed = std::mem::take(&mut self.scratch);
        doomed.clear();
        doomed.extend(self.subtree(top));
        for &index in &doomed {
            let node = &mut self.nodes[index as usize];
            orphans(node.first_object);
            if node.generation.vacate() {
                self.free.push(index);
            }
            self.changed.remove(index);
            self.changed_parents.remove(index);
        }
        self.len -= doomed.len();
        self.scratch = doomed;
    }

    /// The new parent must not be in the node's subtree.
    pub(super) fn set_parent(&mut self, index: u32, parent: Option<u32>) {
        if let Some(old) = self.nodes[index as usize].parent.get() {
            let head = &mut self.nodes[old as usize].first_child;
            list::unlink(&mut self.siblings, head, index);
        }
        if let Some(new) = parent {
            let head = &mut self.nodes[new as usize].first_child;
            list::push_front(&mut self.siblings, head, index);
        }
        self.nodes[index as usize].parent = parent.map_or(Link::NONE, Link::to);
        self.mark_changed(index);
    }

    #[inline]
    pub(super) fn set_local(&mut self, index: u32, local: Local) {
        self.nodes[index as usize].local = local;
        self.mark_changed(index);
    }

    #[inline]
    fn mark_changed(&mut self, index: u32) {
        self.changed.insert(index);
        if self.nodes[index as usize].first_child != Link::NONE {
            self.changed_parents.insert(index);
        }
    }

    pub(super) fn children(&self, index: u32) -> impl Iterator<Item = u32> {
        list::iter(&self.siblings, self.nodes[index as usize].first_child)
    }

    /// The node, its parent, and so on up.
    fn lineage(&self, index: u32) -> impl Iterator<Item = u32> {
        iter::successors(Some(index), |&index| {
            self.nodes[index as usize].parent.get()
        })
    }

    /// The node and its descendants, each before its children.
    pub(super) fn subtree(&self, top: u32) -> impl Iterator<Item = u32> {
        iter::successors(Some(top), move |&index| {
            self.nodes[index as usize].first_child.get().or_else(|| {
                self.lineage(index)
                    .take_while(|&index| index != top)
                    .find_map(|index| self.siblings[index as usize].next.get())
            })
        })
    }

    /// Whether `index` is `top` or lies below it.
    pub(super) fn is_in_subtree(&self, index: u32, top: u32) -> bool {
        // No path up to `top` is longer than its subtree is large. Stopping there keeps a chain
        // linear to build, from either end.
        self.lineage(index)
            .zip(self.subtree(top))
            .any(|(above, _)| above == top)
    }

    /// The world transform of a node that is up to date.
    #[inline]
    pub(super) fn world(&self, index: u32) -> Mat4 {
        let node = &self.nodes[index as usize];
        match node.parent {
            Link::NONE => node.local.matrix(),
            _ => self.worlds[index as usize].0,
        }
    }

    /// Recomputes the changed nodes and their descendants, and tells `place` the objects and the
    /// world transform of each. `fetch` gets the same objects a little earlier.
    #[inline]
    pub(super) fn update(
        &mut self,
        outdated: &mut Vec<u32>,
        fetch: impl Fn(Link),
        mut place: impl FnMut(Link, Mat4),
    ) {
        self.pass_changes_down(outdated);
        self.changed.list(outdated);
        for (at, &index) in outdated.iter().enumerate() {
            if let Some(&later) = outdated.get(at + 2 * AHEAD) {
                prefetch(&self.nodes[later as usize]);
            }
            if let Some(&soon) = outdated.get(at + AHEAD) {
                let node = &self.nodes[soon as usize];
                fetch(node.first_object);
                if let Some(parent) = node.parent.get() {
                    prefetch(&self.nodes[parent as usize]);
                    prefetch(&self.worlds[parent as usize]);
                    prefetch(&self.worlds[soon as usize]);
                }
            }
            place(self.nodes[index as usize].first_object, self.refresh(index));
        }
        self.changed.clear();
    }

    /// Adds the changed nodes' descendants to `changed`.
    ///
    /// It goes breadth first over first children and next siblings, so that loads need not wait on
    /// each other. It stops at a node that had changed anyway, whose children are seen to already.
    fn pass_changes_down(&mut self, parents: &mut Vec<u32>) {
        self.changed_parents.list(parents);
        self.changed_parents.clear();
        let first_child = |index: u32| self.nodes[index as usize].first_child.get();
        let queue = &mut self.scratch;
        queue.clear();
        queue.extend(parents.iter().filter_map(|&index| first_child(index)));

        let mut at = 0;
        while let Some(&index) = queue.get(at) {
            if let Some(&soon) = queue.get(at + AHEAD) {
                prefetch(&self.nodes[soon as usize]);
                prefetch(&self.siblings[soon as usize]);
            }
            queue.extend(self.siblings[index as usize].next.get());
            if self.changed.insert(index) {
                queue.extend(first_child(index));
            }
            at += 1;
        }
    }

    /// Computes a node's world transform, and first those of any ancestors that lie later in
    /// memory. Each leaves `changed`, and so is computed once.
    #[inline]
    fn refresh(&mut self, index: u32) -> Mat4 {
        let mut top = index;
        self.scratch.clear();
        while let Some(parent) = self.nodes[top as usize].parent.get()
            && self.changed.remove(top)
        {
            self.scratch.push(top);
            top = parent;
        }
        let mut world = self.world(top);
        for &index in self.scratch.iter().rev() {
            world *= self.nodes[index as usize].local.matrix();
            self.worlds[index as usize] = World(world);
        }
        world
    }
}
