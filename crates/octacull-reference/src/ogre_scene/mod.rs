//! A scene graph and a render queue in the manner of Ogre 1.12, over [`ogre`](crate::ogre)'s octree.
//!
//! The update is Ogre's: a changed node registers with its ancestors, and a recursive descent
//! follows the registrations. It departs from Ogre here:
//!
//! - Transforms are matrices, and so can shear. Ogre composes rotations and scales apart.
//! - Each object is in the octree by its own box. Ogre culls all of a node's objects together.
//! - A draw distance is a range, and is measured to the nearest point of the box. Depth is measured
//!   to its centre. Ogre takes both from the node's origin.
//! - The arithmetic is `f64`.
//!
//! Nodes and objects go by numbers of the caller's. Methods panic on one that is absent.

mod queue;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::ops::Range;

use glam::{DMat4, DVec3, Mat4};

use crate::bounds::{Bounds, Region, widen};
use crate::ogre::{Query, SceneManager};
use crate::plane::Plane;
pub use queue::{Blend, Pass, render_queue};

/// Ogre's `MovableObject`.
#[derive(Clone, Debug, PartialEq)]
pub struct Movable {
    /// In its node's space.
    pub bounds: Bounds,
    /// How it is drawn.
    pub pass: Pass,
    /// Its visibility and query flags.
    pub layers: u32,
    /// The distances that it is drawn at.
    pub distances: Range<f32>,
    /// Whether it is drawn at all.
    pub is_visible: bool,
    /// Whether it is drawn into shadow maps.
    pub casts_shadows: bool,
}

/// What [`Scene::find_visible_objects`] asks of an object, beyond being in the volume.
#[derive(Clone, Copy, Debug, Default)]
pub struct Filters {
    /// It has one of these layers.
    pub mask: Option<u32>,
    /// Its distance from here is in its range.
    pub eye: Option<[f32; 3]>,
    /// It casts shadows.
    pub casters_only: bool,
}

/// A node's number, or `None` for the root, which is always there and never moves.
pub type Parent = Option<u32>;

#[derive(Debug, Default)]
struct Node {
    parent: Parent,
    children: BTreeSet<u32>,
    objects: BTreeSet<u32>,
    local: DMat4,
    derived: DMat4,
    has_changed: bool,
    children_to_update: BTreeSet<u32>,
}

#[derive(Debug)]
struct Attached {
    movable: Movable,
    node: u32,
    /// `None` until the first update.
    world: Option<Bounds>,
    has_changed: bool,
}

/// Nodes, and the objects attached to them.
#[derive(Debug)]
pub struct Scene {
    nodes: BTreeMap<Parent, Node>,
    objects: BTreeMap<u32, Attached>,
    octree: SceneManager,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            nodes: BTreeMap::from([(None, Node::default())]),
            objects: BTreeMap::new(),
            octree: SceneManager::default(),
        }
    }
}

impl Scene {
    /// Adds a node. The matrix is column-major.
    pub fn create_node(&mut self, id: u32, parent: Parent, local: [f32; 16]) {
        assert!(self.nodes.insert(Some(id), Node::default()).is_none());
        assert!(self.set_parent(id, parent));
        self.set_transform(id, local);
    }

    /// Replaces a node's local transform.
    pub fn set_transform(&mut self, id: u32, local: [f32; 16]) {
        let node = self.node(Some(id));
        (node.local, node.has_changed) = (Mat4::from_cols_array(&local).as_dmat4(), true);
        self.request_update(id);
    }

    /// Moves a node under another, and says whether it could: not under itself or a descendant.
    pub fn set_parent(&mut self, id: u32, parent: Parent) -> bool {
        if parent.is_some_and(|parent| self.subtree(id).contains(&parent)) {
            return false;
        }
        self.leave_parent(id);
        self.node(parent).children.insert(id);
        let node = self.node(Some(id));
        (node.parent, node.has_changed) = (parent, true);
        self.request_update(id);
        true
    }

    /// Removes a node, its descendants and their objects.
    pub fn destroy_node(&mut self, id: u32) {
        for child in self.node(Some(id)).children.clone() {
            self.destroy_node(child);
        }
        for object in self.node(Some(id)).objects.clone() {
            self.detach(object);
        }
        self.leave_parent(id);
        self.nodes.remove(&Some(id));
    }

    /// Adds an object to a node.
    pub fn attach(&mut self, id: u32, node: u32, movable: Movable) {
        self.node(Some(node)).objects.insert(id);
        self.request_update(node);
        let attached = Attached {
            movable,
            node,
            world: None,
            has_changed: true,
        };
        assert!(self.objects.insert(id, attached).is_none());
    }

    /// Removes an object.
    pub fn detach(&mut self, id: u32) -> Movable {
        let attached = self.objects.remove(&id).expect("the object is present");
        self.node(Some(attached.node)).objects.remove(&id);
        self.octree.remove(id);
        attached.movable
    }

    /// An object, to change anything but its bounds. For those, detach it and attach it again.
    pub fn movable_mut(&mut self, id: u32) -> &mut Movable {
        let attached = self.objects.get_mut(&id);
        &mut attached.expect("the object is present").movable
    }

    /// Ogre's `_updateSceneGraph`. Returns the objects whose world bounds it computed.
    pub fn update(&mut self) -> BTreeSet<u32> {
        let mut placed = BTreeSet::new();
        self.update_node(None, DMat4::IDENTITY, false, &mut placed);
        placed
    }

    /// Ogre's `_findVisibleObjects`.
    #[must_use]
    pub fn find_visible_objects(&self, planes: &[Plane], filters: Filters) -> BTreeSet<u32> {
        let mut found = self.find_objects_in(&Query::Volume(planes), filters.mask);
        found.retain(|&id| {
            let movable = self.movable(id);
            let distances = f64::from(movable.distances.start)..f64::from(movable.distances.end);
            movable.is_visible
                && (movable.casts_shadows || !filters.casters_only)
                && (filters.eye).is_none_or(|eye| distances.contains(&self.distance(id, eye)))
        });
        found
    }

    /// Ogre's scene queries, which pay no heed to the visible flag.
    #[must_use]
    pub fn find_objects_in(&self, query: &Query, mask: Option<u32>) -> BTreeSet<u32> {
        let found = self.octree.find_nodes_in(query).into_iter();
        found
            .filter(|&id| mask.is_none_or(|mask| mask & self.movable(id).layers != 0))
            .collect()
    }

    /// The nodes, ascending.
    #[must_use]
    pub fn nodes(&self) -> Vec<u32> {
        self.nodes.keys().copied().flatten().collect()
    }

    /// The objects, ascending.
    #[must_use]
    pub fn objects(&self) -> Vec<u32> {
        self.objects.keys().copied().collect()
    }

    /// A node's parent.
    #[must_use]
    pub fn parent(&self, id: u32) -> Parent {
        self.nodes[&Some(id)].parent
    }

    /// A node and its descendants.
    #[must_use]
    pub fn subtree(&self, id: u32) -> BTreeSet<u32> {
        let children = self.nodes[&Some(id)].children.iter();
        let descendants = children.flat_map(|&child| self.subtree(child));
        descendants.chain([id]).collect()
    }

    /// An object.
    #[must_use]
    pub fn movable(&self, id: u32) -> &Movable {
        &self.objects[&id].movable
    }

    /// The node that an object is on.
    #[must_use]
    pub fn node_of(&self, id: u32) -> u32 {
        self.objects[&id].node
    }

    /// A node's world transform at the last update.
    #[must_use]
    pub fn world_transform(&self, id: u32) -> [f64; 16] {
        self.nodes[&Some(id)].derived.to_cols_array()
    }

    /// An object's world bounds at the last update.
    #[must_use]
    pub fn world_bounds(&self, id: u32) -> Bounds {
        self.objects[&id].world.expect("there has been an update")
    }

    /// From a point to the nearest point of an object's world bounds.
    #[must_use]
    pub fn distance(&self, id: u32, from: [f32; 3]) -> f64 {
        let (world, from) = (Region::from(self.world_bounds(id)), widen(from));
        from.clamp(world.min, world.max).distance(from)
    }

    fn node(&mut self, id: Parent) -> &mut Node {
        self.nodes.get_mut(&id).expect("the node is present")
    }

    fn leave_parent(&mut self, id: u32) {
        let parent = self.node(self.parent(id));
        parent.children.remove(&id);
        parent.children_to_update.remove(&id);
    }

    /// Ogre's `requestUpdate`.
    fn request_update(&mut self, id: u32) {
        let parent = self.parent(id);
        self.node(parent).children_to_update.insert(id);
        if let Some(parent) = parent {
            self.request_update(parent);
        }
    }

    /// Ogre's `Node::_update` and `OctreeNode::_updateBounds`.
    fn update_node(
        &mut self,
        id: Parent,
        above: DMat4,
        parent_has_changed: bool,
        placed: &mut BTreeSet<u32>,
    ) {
        let node = self.node(id);
        let has_changed = mem::take(&mut node.has_changed) || parent_has_changed;
        let mut children = mem::take(&mut node.children_to_update);
        if has_changed {
            node.derived = above * node.local;
            children.clone_from(&node.children);
        }
        let derived = node.derived;

        for id in node.objects.clone() {
            let attached = self.objects.get_mut(&id).expect("the object is present");
            if mem::take(&mut attached.has_changed) || has_changed {
                let world = transformed(attached.movable.bounds, derived);
                match attached.world.replace(world) {
                    Some(_) => self.octree.update(id, world),
                    None => self.octree.insert(id, world),
                }
                placed.insert(id);
            }
        }
        for child in children {
            self.update_node(Some(child), derived, has_changed, placed);
        }
    }
}

/// Each side of the result is where the corner that lies furthest that way is taken.
fn transformed(bounds: Bounds, matrix: DMat4) -> Bounds {
    let side = |sign: f64| {
        DVec3::from([0, 1, 2].map(|axis| {
            let row = matrix.row(axis);
            let corner = Region::from(bounds).corner_towards(sign * row.truncate());
            crate::plane::distance(&row.to_array(), corner)
        }))
    };
    let (min, max) = (side(-1.0), side(1.0));
    Region { min, max }.rounded()
}
