//! Where things are in the world.

use std::ops::Deref;

use octacull::{Aabb, Octree};

use super::{GraphError, NodeId, ObjectId, SceneGraph};
use crate::queue::{StateNumber, StateTable};

/// A borrow of a [`SceneGraph`] that is up to date. It copies nothing, and derefs to the graph.
///
/// [`SceneGraph::update`] returns one. Any number of threads can cull and search it at once.
#[derive(Clone, Copy, Debug)]
pub struct Snapshot<'a>(pub(super) &'a SceneGraph);

impl<'a> Snapshot<'a> {
    /// The matrix from a node's space to the world, column-major.
    ///
    /// # Errors
    /// The node is stale, or the matrix is too large for `f32`. Then its objects are unbounded.
    #[inline]
    pub fn world_transform(self, node: NodeId) -> Result<[f32; 16], GraphError> {
        let world = self.0.hierarchy.world(self.0.hierarchy.index_of(node)?);
        if world.is_finite() {
            Ok(world.to_cols_array())
        } else {
            Err(GraphError::Overflow { node })
        }
    }

    /// The box that an object is culled and found by. It holds the exact image of the object's
    /// bounds under [`Snapshot::world_transform`].
    ///
    /// # Errors
    /// The object is stale.
    #[inline]
    pub fn world_bounds(self, object: ObjectId) -> Result<Aabb, GraphError> {
        Ok(self.bounds_at(self.0.objects.index_of(object)?))
    }

    /// The objects that the last update placed, each once: new ones, those with new bounds or a new
    /// node, and those on a node that moved or below one. Only their matrices need uploading.
    ///
    /// The next update forgets them, so read this after every update, however many a frame has.
    pub fn moved(self) -> impl Iterator<Item = ObjectId> + 'a {
        let placed = self.0.placed.iter();
        placed.filter_map(|&(index, _)| self.0.object_at(index))
    }

    /// The octree of the objects' world bounds, layers and distance ranges, for any cull or search
    /// that this crate does not wrap. Its ids are [`ObjectId::index`]es, and it has hidden objects too.
    #[must_use]
    pub fn octree(self) -> &'a Octree {
        &self.0.tree
    }

    #[inline]
    pub(crate) fn bounds_at(self, index: u32) -> Aabb {
        self.0.tree.get(index).expect("the tree has every object")
    }

    /// By object index.
    #[inline]
    pub(crate) fn state_numbers(self) -> &'a [StateNumber] {
        &self.0.objects.state_numbers
    }

    pub(crate) fn states(self) -> &'a StateTable {
        &self.0.objects.states
    }
}

impl Deref for Snapshot<'_> {
    type Target = SceneGraph;

    #[inline]
    fn deref(&self) -> &SceneGraph {
        self.0
    }
}
