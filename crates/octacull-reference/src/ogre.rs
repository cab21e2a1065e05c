//! A loose octree in the manner of Ogre 1.12's `OctreeSceneManager`.
//!
//! Placement and walk order are Ogre's. A judge has to be right, so it departs from Ogre here:
//!
//! - A node that becomes infinite moves to the root. Ogre leaves it to be culled with its octant.
//! - Every search tests the root's nodes one by one. Ogre's `findNodesIn` first classifies the
//!   root's box, and so misses nodes outside the world, or returns them unreached.
//! - An octant is inside a sphere when all of its corners are. Ogre checks two.
//! - The arithmetic is `f64`, planes are tested against corners, and rays have no tolerance.

use std::collections::HashMap;

use crate::bounds::{Bounds, Region};
use crate::plane::Plane;
pub use crate::query::Query;
use crate::query::Visibility;

/// Nodes, each an id and a box, in a loose octree over a fixed world.
///
/// A node sinks, following its centre, for as long as it is no larger than the next octant's cell.
/// It may then overhang that cell by half, so octants are culled by boxes twice their cell's size.
/// Nodes that are outside the world, or too large for it, stay on the root.
#[derive(Debug)]
pub struct SceneManager {
    root: Octant,
    max_depth: usize,
    paths: HashMap<u32, Path>,
}

/// Where a node is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The octant's depth; the root's is 0.
    pub depth: usize,
    /// The octant's cell, before it is loosened.
    pub cell: Bounds,
}

/// The index of the child to take at each level, from the root down.
type Path = Vec<usize>;

#[derive(Debug)]
struct Octant {
    cell: Cell,
    nodes: Vec<Node>,
    /// The number of nodes in the whole subtree. Octants are made on demand and never freed.
    population: usize,
    children: [Option<Box<Octant>>; 8],
}

#[derive(Debug)]
struct Node {
    id: u32,
    bounds: Bounds,
}

/// An octant's share of the world, and the rules for what belongs in it.
#[derive(Clone, Copy, Debug)]
struct Cell(Region);

impl SceneManager {
    /// An empty scene. The world need not be a cube, and the root is at depth 0.
    #[must_use]
    pub fn new(world: Bounds, max_depth: usize) -> Self {
        Self {
            root: Octant::new(Cell(world.into())),
            max_depth,
            paths: HashMap::new(),
        }
    }

    /// Adds a node.
    ///
    /// # Panics
    ///
    /// If `id` is present.
    pub fn insert(&mut self, id: u32, bounds: Bounds) {
        assert!(!self.paths.contains_key(&id), "node {id} is present");
        let path = self.path_for(bounds.into());
        self.root.descend(&path, 1).nodes.push(Node { id, bounds });
        self.paths.insert(id, path);
    }

    /// Gives a node new bounds. It stays in its octant if it can, even when it would now sink deeper.
    ///
    /// # Panics
    ///
    /// If `id` is absent.
    pub fn update(&mut self, id: u32, bounds: Bounds) {
        let Some(path) = self.paths.get(&id) else {
            panic!("node {id} is absent");
        };
        let octant = self.root.descend(path, 0);
        if octant.cell.holds(bounds.into()) {
            let index = octant.index_of(id);
            octant.nodes[index].bounds = bounds;
        } else {
            self.remove(id);
            self.insert(id, bounds);
        }
    }

    /// Removes a node and returns its bounds, if it was present.
    pub fn remove(&mut self, id: u32) -> Option<Bounds> {
        let path = self.paths.remove(&id)?;
        let octant = self.root.descend(&path, -1);
        Some(octant.nodes.remove(octant.index_of(id)).bounds)
    }

    /// The octant that a node is in, if it is present.
    #[must_use]
    pub fn octant_of(&self, id: u32) -> Option<Placement> {
        let path = self.paths.get(&id)?;
        let cell = path.iter().copied().fold(self.root.cell, Cell::child);
        Some(Placement {
            depth: path.len(),
            cell: cell.0.rounded(),
        })
    }

    /// The nodes that no plane excludes, in the order of [`find_nodes_in`](Self::find_nodes_in).
    #[must_use]
    pub fn walk_octree(&self, planes: &[Plane]) -> Vec<u32> {
        self.find_nodes_in(&Query::Volume(planes))
    }

    /// The nodes that touch `query`: an octant's own first, then its children's in Morton order.
    #[must_use]
    pub fn find_nodes_in(&self, query: &Query) -> Vec<u32> {
        let mut found = Vec::new();
        // No box bounds the root's nodes, so it is always partial.
        self.root.walk(query, Visibility::Partial, &mut found);
        found
    }

    /// Ogre's `_addOctreeNode`.
    fn path_for(&self, node: Region) -> Path {
        let mut path = Path::new();
        let mut cell = self.root.cell;
        if !cell.holds(node) {
            return path;
        }
        while path.len() < self.max_depth && cell.is_twice_size(node) {
            let index = cell.child_index(node);
            cell = cell.child(index);
            // The rule implies this, but for the rounding of the node's centre and size.
            if !cell.cull_bounds().contains(node) {
                break;
            }
            path.push(index);
        }
        path
    }
}

impl Default for SceneManager {
    /// Ogre's defaults: a world of 10,000 to every side of the origin, and a depth of 8.
    fn default() -> Self {
        Self::new(Bounds::cube([0.0; 3], 10_000.0), 8)
    }
}

impl Octant {
    fn new(cell: Cell) -> Self {
        Self {
            cell,
            nodes: Vec::new(),
            population: 0,
            children: Default::default(),
        }
    }

    /// The octant at the end of `path`. Adds `newcomers` to every population on the way.
    fn descend(&mut self, path: &[usize], newcomers: isize) -> &mut Self {
        self.population = self.population.strict_add_signed(newcomers);
        let Some((&index, rest)) = path.split_first() else {
            return self;
        };
        self.children[index]
            .get_or_insert_with(|| Box::new(Self::new(self.cell.child(index))))
            .descend(rest, newcomers)
    }

    fn index_of(&self, id: u32) -> usize {
        let index = self.nodes.iter().position(|node| node.id == id);
        index.expect("a node is in the octant that its path leads to")
    }

    /// Ogre's `walkOctree` and `_findNodes`, which differ only in the shape they test.
    fn walk(&self, query: &Query, visibility: Visibility, found: &mut Vec<u32>) {
        if self.population == 0 || visibility == Visibility::None {
            return;
        }
        let classify = |region| match visibility {
            Visibility::Full => Visibility::Full,
            _ => query.classify(region),
        };
        for node in &self.nodes {
            if classify(node.bounds.into()) != Visibility::None {
                found.push(node.id);
            }
        }
        for child in self.children.iter().flatten() {
            child.walk(query, classify(child.cell.cull_bounds()), found);
        }
    }
}

impl Cell {
    fn child(self, index: usize) -> Self {
        Self(self.0.eighth(index))
    }

    /// Ogre's `_getChildIndexes`: the child with the node's centre in it. A tie goes to the lower.
    fn child_index(self, node: Region) -> usize {
        node.centre().cmpgt(self.0.centre()).bitmask() as usize
    }

    /// Ogre's `_isTwiceSize`: whether the node is small enough for a child.
    fn is_twice_size(self, node: Region) -> bool {
        node.size().cmple(self.0.size() / 2.0).all()
    }

    /// Ogre's `_getCullBounds`. Below the root, it contains every node of the subtree.
    fn cull_bounds(self) -> Region {
        let margin = self.0.size() / 2.0;
        Region {
            min: self.0.min - margin,
            max: self.0.max + margin,
        }
    }

    /// Ogre's `_isIn`: the node's centre is strictly inside, and the node is strictly smaller.
    fn holds(self, node: Region) -> bool {
        let centre = node.centre();
        (centre.cmpgt(self.0.min) & centre.cmplt(self.0.max)).all()
            && node.size().cmplt(self.0.size()).all()
            && self.cull_bounds().contains(node)
    }
}
