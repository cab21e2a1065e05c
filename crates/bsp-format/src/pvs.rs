//! What may be seen from a point: the vis matrix, narrowed by closed doors.

use std::fmt;

use crate::{Bounds, Leaf, Map};

/// The potentially visible set of a point: what a camera there might see, whichever way it looks.
///
/// In a wall, outside the map, or in a map without vis, it holds every leaf. Only
/// [`faces`](Self::faces) and [`through_portals`](Self::through_portals) allocate.
#[derive(Clone)]
pub struct Pvs<'a> {
    map: &'a Map<'a>,
    cluster: Option<u32>,
    area: Option<u32>,
    /// For each area, whether it is linked to `area`. Areas past the end are.
    linked_areas: Vec<bool>,
}

impl Map<'_> {
    /// What may be seen from a point, with every door open.
    #[must_use]
    pub fn pvs_at(&self, point: impl Into<[f32; 3]>) -> Pvs<'_> {
        let leaf = self.leaf_at(point).map(|leaf| &self.leaves[leaf as usize]);
        let cluster = leaf.and_then(|leaf| leaf.cluster.get());
        let area = cluster.and(leaf).and_then(|leaf| leaf.area.get());
        Pvs {
            map: self,
            cluster,
            area,
            linked_areas: Vec::new(),
        }
    }

    /// The two areas that a door links while it is open, the lower first.
    ///
    /// No lump lists these portals. Like the game, this looks for areas within one unit of the
    /// submodel's box, and gives none unless there are exactly two. Whether the model is a door,
    /// and not a trigger in a doorway, is for its [entity](Self::model_entity) to say.
    #[must_use]
    pub fn area_portal(&self, model: u32) -> Option<[u32; 2]> {
        let origin = self.model_origin(model);
        let slack = Bounds {
            min: origin.map(|it| it - 1.0),
            max: origin.map(|it| it + 1.0),
        };
        let bounds = self
            .models
            .get(model as usize)
            .filter(|_| model != 0)?
            .bounds
            .moved_by(slack);

        let leaves = self.leaves_touching(bounds);
        let mut areas = leaves.filter_map(|leaf| self.leaves[leaf as usize].area.get());
        let first = areas.next()?;
        let second = areas.find(|&area| area != first)?;
        let portal = [first.min(second), first.max(second)];
        areas.all(|area| portal.contains(&area)).then_some(portal)
    }
}

impl Pvs<'_> {
    /// The cluster of the point; none in a wall or outside the map. Until it, the area or a door
    /// changes, the set stays the same.
    #[must_use]
    pub fn cluster(&self) -> Option<u32> {
        self.cluster
    }

    /// The area of the point, if it has one.
    #[must_use]
    pub fn area(&self) -> Option<u32> {
        self.area
    }

    /// Shuts all [area portals](Map::area_portal) but these, and so drops the leaves of areas that
    /// no chain of them links to the point's. Portals to areas that do not exist are ignored.
    #[must_use]
    pub fn through_portals(mut self, open: impl IntoIterator<Item = [u32; 2]>) -> Self {
        let Some(start) = self.area else { return self };
        let areas = self.map.area_count();
        let mut neighbours = vec![Vec::new(); areas];
        for [a, b] in open
            .into_iter()
            .map(|portal| portal.map(|area| area as usize))
        {
            if a.max(b) < areas {
                neighbours[a].push(b);
                neighbours[b].push(a);
            }
        }
        self.linked_areas = vec![false; areas];
        let mut pending = vec![start as usize];
        while let Some(area) = pending.pop() {
            self.linked_areas[area] = true;
            // Emptying the list as it is followed ends cycles.
            pending.append(&mut neighbours[area]);
        }
        self
    }

    /// The clusters that the vis matrix lets the point see, in ascending order, whatever the doors.
    pub fn clusters(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.map.cluster_count() as u32).filter(|&cluster| self.sees_cluster(Some(cluster)))
    }

    /// The indexes of the leaves in the set, in ascending order.
    pub fn leaves(&self) -> impl Iterator<Item = u32> + Clone {
        self.map
            .tree_leaves()
            .iter()
            .copied()
            .filter(|&leaf| self.sees_leaf(leaf))
    }

    /// The indexes of the faces that those leaves list, in ascending order, each once.
    ///
    /// Flares and nodraw faces are among them. Submodels' faces are not: test their boxes with
    /// [`touches`](Self::touches).
    #[must_use]
    pub fn faces(&self) -> Vec<u32> {
        let mut listed = vec![false; self.map.faces.len()];
        for leaf in self.leaves() {
            for &face in &self.map.leaf_faces[self.map.leaves[leaf as usize].faces.range()] {
                listed[face as usize] = true;
            }
        }
        (0..)
            .zip(listed)
            .filter_map(|(face, is)| is.then_some(face))
            .collect()
    }

    /// Whether something that moves, with this box, may be seen.
    #[must_use]
    pub fn touches(&self, bounds: Bounds) -> bool {
        self.cluster.is_none()
            || self
                .map
                .leaves_touching(bounds)
                .any(|leaf| self.sees_leaf(leaf))
    }

    fn sees_leaf(&self, leaf: u32) -> bool {
        let Leaf { cluster, area, .. } = self.map.leaves[leaf as usize];
        let linked = area
            .get()
            .and_then(|area| self.linked_areas.get(area as usize));
        linked != Some(&false) && self.sees_cluster(cluster.get())
    }

    fn sees_cluster(&self, cluster: Option<u32>) -> bool {
        match (self.map.vis(), self.cluster) {
            (Some(vis), Some(from)) => cluster.is_some_and(|to| vis.sees(from, to)),
            _ => true,
        }
    }
}

impl fmt::Debug for Pvs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pvs")
            .field("cluster", &self.cluster)
            .field("area", &self.area)
            .finish_non_exhaustive()
    }
}
