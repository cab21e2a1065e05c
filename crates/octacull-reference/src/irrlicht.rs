//! Irrlicht 1.8's octree scene node, and the exact test of a triangle that judges it and the engine.

use glam::DVec3;

use crate::bounds::{Bounds, widen};
use crate::naive::NaiveOctree;
use crate::plane::{Plane, distance};

/// Irrlicht's `minimalPolysPerNode` for a static mesh. Despite its name, it counts indices.
pub const DEFAULT_NODE_INDICES: usize = 256;

/// The triangles of one material.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Buffer {
    /// All finite.
    pub positions: Vec<[f32; 3]>,
    /// Indexes into `positions`, three to a triangle.
    pub indices: Vec<u32>,
}

impl Buffer {
    /// The corners of each triangle.
    pub fn triangles(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        let triangles = self.indices.as_chunks().0.iter();
        triangles.map(|triangle| triangle.map(|index| self.positions[index as usize]))
    }
}

/// One octree over the triangles of all buffers, which answers with a list for each.
///
/// A triangle sinks while all three corners fit one eighth of a node, which is when its box does.
/// A query returns the whole of every node that it touches.
#[derive(Debug)]
pub struct TriangleOctree {
    tree: NaiveOctree,
    /// For each id in the tree, a buffer and the triangle's number in it.
    sources: Vec<(usize, u32)>,
    buffer_count: usize,
}

impl TriangleOctree {
    /// Splits every node that has more than `node_indices` indices.
    #[must_use]
    pub fn new(buffers: &[Buffer], node_indices: usize) -> Self {
        let (mut boxes, mut sources) = (Vec::new(), Vec::new());
        for (number, buffer) in buffers.iter().enumerate() {
            for (triangle, [a, b, c]) in (0..).zip(buffer.triangles()) {
                sources.push((number, triangle));
                boxes.push(Bounds {
                    min: [0, 1, 2].map(|axis| a[axis].min(b[axis]).min(c[axis])),
                    max: [0, 1, 2].map(|axis| a[axis].max(b[axis]).max(c[axis])),
                });
            }
        }
        Self {
            tree: NaiveOctree::new(&boxes, node_indices / 3),
            sources,
            buffer_count: buffers.len(),
        }
    }

    /// For each buffer, the numbers of its triangles in the nodes that touch a box. This is how
    /// Irrlicht culls as it is shipped, with the box around the frustum.
    #[must_use]
    pub fn candidates_in_box(&self, bounds: &Bounds) -> Vec<Vec<u32>> {
        self.by_buffer(self.tree.candidates_in_box(bounds))
    }

    /// For each buffer, the numbers of its triangles in the nodes that no plane excludes.
    #[must_use]
    pub fn candidates_in_frustum(&self, planes: &[Plane]) -> Vec<Vec<u32>> {
        self.by_buffer(self.tree.candidates_in_frustum(planes))
    }

    fn by_buffer(&self, ids: Vec<u32>) -> Vec<Vec<u32>> {
        let mut lists = vec![Vec::new(); self.buffer_count];
        for id in ids {
            let (buffer, triangle) = self.sources[id as usize];
            lists[buffer].push(triangle);
        }
        lists
    }
}

/// Whether any point of a triangle is on or inside all the planes: something is left of it once
/// each has clipped it.
#[must_use]
pub fn touches(triangle: [[f32; 3]; 3], planes: &[Plane]) -> bool {
    touches_f64(triangle.map(|corner| widen(corner).into()), planes)
}

/// As [`touches`], for corners that have been transformed.
#[must_use]
pub fn touches_f64(triangle: [[f64; 3]; 3], planes: &[Plane]) -> bool {
    let corners = triangle.map(DVec3::from);
    let is_beyond = |plane| corners.iter().all(|&corner| distance(plane, corner) < 0.0);
    !planes.iter().any(is_beyond) && !planes.iter().fold(corners.into(), clip).is_empty()
}

/// One step of Sutherland and Hodgman's clipping.
fn clip(polygon: Vec<DVec3>, plane: &Plane) -> Vec<DVec3> {
    if polygon.iter().all(|&corner| distance(plane, corner) >= 0.0) {
        return polygon;
    }
    let mut inside = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [a, b] = [from, to].map(|corner| distance(plane, corner));
        if a >= 0.0 {
            inside.push(from);
        }
        if (a >= 0.0) != (b >= 0.0) {
            inside.push(from.lerp(to, a / (a - b)));
        }
    }
    inside
}

/// The sides of a box as planes, for [`touches`]. Infinite ones are left out.
#[must_use]
pub fn planes_of_box(bounds: &Bounds) -> Vec<Plane> {
    let sides = (0..3).flat_map(|axis| {
        [(1.0, bounds.min[axis]), (-1.0, bounds.max[axis])].map(|(sign, bound)| {
            let normal = DVec3::AXES[axis] * sign;
            normal.extend(-sign * f64::from(bound)).to_array()
        })
    });
    sides.filter(|side| side[3] != f64::INFINITY).collect()
}
