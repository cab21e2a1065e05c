//! The BSP tree: the proof that it is one, and the ways down it.

use crate::error::{Error, Fault};
use crate::{Bounds, Child, Leaf, Lump, Map, Node, OptionalIndex, Plane};

const ROOT: u32 = 0;

/// What one walk of the tree finds out, at load.
#[derive(Clone, Default)]
pub(crate) struct Tree {
    /// The branch that leads to each node, so that a walk can climb without a stack.
    parents: Vec<Option<Branch>>,
    /// The leaves that the root reaches, in ascending order.
    leaves: Vec<u32>,
    pub(crate) cluster_count: usize,
    pub(crate) area_count: usize,
}

/// One side of a node.
#[derive(Clone, Copy)]
struct Branch {
    node: u32,
    side: Side,
}

/// An index into [`Node::children`].
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Front,
    Back,
}

impl Tree {
    /// Refuses a node that is reached twice: a cycle would never end, and shared subtrees would
    /// take exponential time. Children must be known to be in range.
    pub(crate) fn new(nodes: &[Node], leaves: &[Leaf]) -> Result<Self, Error> {
        let mut parents = vec![None; nodes.len()];
        let mut reached = vec![false; leaves.len()];
        let mut pending = if nodes.is_empty() { vec![] } else { vec![ROOT] };
        while let Some(node) = pending.pop() {
            for side in [Side::Front, Side::Back] {
                match nodes[node as usize].children[side as usize].get() {
                    Child::Leaf(leaf) => reached[leaf as usize] = true,
                    Child::Node(child) => {
                        let earlier = parents[child as usize].replace(Branch { node, side });
                        if earlier.is_some() || child == ROOT {
                            return Err(
                                Fault::NotATree(child).in_record(Lump::Nodes, node as usize)
                            );
                        }
                        pending.push(child);
                    }
                }
            }
        }
        let count = |number: fn(&Leaf) -> OptionalIndex| {
            let highest = leaves.iter().filter_map(|leaf| number(leaf).get()).max();
            highest.map_or(0, |highest| highest as usize + 1)
        };
        Ok(Self {
            parents,
            leaves: (0..)
                .zip(reached)
                .filter_map(|(leaf, is)| is.then_some(leaf))
                .collect(),
            cluster_count: count(|leaf| leaf.cluster),
            area_count: count(|leaf| leaf.area),
        })
    }
}

impl Map<'_> {
    /// The indexes of the leaves that are in the tree, in ascending order. Only these are places.
    #[must_use]
    pub fn tree_leaves(&self) -> &[u32] {
        &self.tree.leaves
    }

    /// The index of the leaf that holds a point; none if the map has no nodes.
    ///
    /// A point on a plane is behind it, as in the engine's renderer.
    #[must_use]
    pub fn leaf_at(&self, point: impl Into<[f32; 3]>) -> Option<u32> {
        let point = point.into();
        let mut node = self.nodes.first()?;
        loop {
            let in_front = self.planes[node.plane as usize].height_of(point) > 0.0;
            let side = if in_front { Side::Front } else { Side::Back };
            match node.children[side as usize].get() {
                Child::Node(child) => node = &self.nodes[child as usize],
                Child::Leaf(leaf) => return Some(leaf),
            }
        }
    }

    /// The indexes of the leaves that a box may touch. It allocates nothing.
    ///
    /// No leaf is missed; near a box's edges, one may be included that it does not quite reach.
    pub fn leaves_touching(&self, bounds: Bounds) -> impl Iterator<Item = u32> + Clone {
        let mut next = self.nodes.first().map(|_| Branch {
            node: ROOT,
            side: Side::Front,
        });
        std::iter::from_fn(move || {
            loop {
                let branch = next?;
                let node = &self.nodes[branch.node as usize];
                let plane = &self.planes[node.plane as usize];
                if plane.excludes(&bounds, branch.side) {
                    next = self.branch_after(branch);
                    continue;
                }
                match node.children[branch.side as usize].get() {
                    Child::Node(node) => {
                        next = Some(Branch {
                            node,
                            side: Side::Front,
                        })
                    }
                    Child::Leaf(leaf) => {
                        next = self.branch_after(branch);
                        return Some(leaf);
                    }
                }
            }
        })
    }

    /// Where a depth-first walk goes once it is done with a branch.
    fn branch_after(&self, mut branch: Branch) -> Option<Branch> {
        while branch.side == Side::Back {
            branch = self.tree.parents[branch.node as usize]?;
        }
        Some(Branch {
            side: Side::Back,
            ..branch
        })
    }
}

impl Plane {
    fn height_of(&self, [x, y, z]: [f32; 3]) -> f32 {
        self.normal[0] * x + self.normal[1] * y + self.normal[2] * z - self.distance
    }

    /// Whether no point of a box is on a side or on the plane. A NaN excludes nothing.
    fn excludes(&self, bounds: &Bounds, side: Side) -> bool {
        let furthest_corner = [0, 1, 2].map(|axis| {
            let rises = self.normal[axis] > 0.0;
            if rises == (side == Side::Front) {
                bounds.max[axis]
            } else {
                bounds.min[axis]
            }
        });
        match side {
            Side::Front => self.height_of(furthest_corner) < 0.0,
            Side::Back => self.height_of(furthest_corner) > 0.0,
        }
    }
}
