//! A pointer octree in the manner of Irrlicht 1.8, over boxes instead of triangles.

use crate::bounds::{Bounds, Region};
use crate::plane::Plane;
use crate::query::{Query, Visibility};

/// A static octree whose nodes are the tight boxes of their contents, split at their centre.
///
/// An object goes to the first eighth that holds all of it, and stays in the parent if none does.
/// Queries test nodes and never objects, so they return a superset of what touches the query.
#[derive(Debug)]
pub struct NaiveOctree {
    root: Option<Node>,
}

#[derive(Debug)]
struct Node {
    /// The union of every object in the subtree.
    region: Region,
    ids: Vec<u32>,
    children: Vec<Node>,
}

struct Object {
    id: u32,
    region: Region,
}

impl NaiveOctree {
    /// Splits every node that has more than `leaf_size` objects. Ids are indexes into `boxes`.
    #[must_use]
    pub fn new(boxes: &[Bounds], leaf_size: usize) -> Self {
        let regions = boxes.iter().map(|&bounds| Region::from(bounds));
        let objects = (0..).zip(regions).map(|(id, region)| Object { id, region });
        Self {
            root: Node::build(objects.collect(), leaf_size),
        }
    }

    /// The contents of every node that touches `bounds`, each id once.
    #[must_use]
    pub fn candidates_in_box(&self, bounds: &Bounds) -> Vec<u32> {
        self.candidates(&Query::Box(*bounds))
    }

    /// The contents of every node that no plane excludes, each id once.
    #[must_use]
    pub fn candidates_in_frustum(&self, planes: &[Plane]) -> Vec<u32> {
        self.candidates(&Query::Volume(planes))
    }

    fn candidates(&self, query: &Query) -> Vec<u32> {
        let mut found = Vec::new();
        if let Some(root) = &self.root {
            root.collect(query, Visibility::Partial, &mut found);
        }
        found
    }
}

impl Node {
    /// There is no depth limit and no need for one. Each level halves the box on every axis, and a
    /// point is not split, so the range of `f32` ends the recursion within 280 levels.
    fn build(mut objects: Vec<Object>, leaf_size: usize) -> Option<Self> {
        let regions = objects.iter().map(|object| object.region);
        let region = regions.clone().reduce(Region::union)?;
        // An infinite box has no centre. Such objects have no say in the split, and fit no eighth.
        let finite = regions.filter(|r| r.is_finite()).reduce(Region::union);

        let mut children = Vec::new();
        if let Some(finite) = finite
            && finite.min != finite.max
            && objects.len() > leaf_size
        {
            for eighth in (0..8).map(|index| finite.eighth(index)) {
                let inside = objects.extract_if(.., |object| eighth.contains(object.region));
                children.extend(Self::build(inside.collect(), leaf_size));
            }
        }
        Some(Self {
            region,
            ids: objects.iter().map(|object| object.id).collect(),
            children,
        })
    }

    fn collect(&self, query: &Query, parent: Visibility, found: &mut Vec<u32>) {
        let visibility = match parent {
            Visibility::Full => Visibility::Full,
            _ => query.classify(self.region),
        };
        if visibility != Visibility::None {
            found.extend(&self.ids);
            for child in &self.children {
                child.collect(query, visibility, found);
            }
        }
    }
}
