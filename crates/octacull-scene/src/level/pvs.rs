//! The potentially visible set of the eye's cluster, narrowed by doors and kept between frames.

use bsp_format::Bounds;
use glam::Vec3;
use octacull::Aabb;

use super::areas::Stamp;
use super::{Level, Stage};

/// How far sight gets towards a leaf or a face. A face in several leaves takes the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sight {
    Never,
    IfDoorsOpened,
    Clear,
}

impl Sight {
    fn blocker(self) -> Option<Stage> {
        match self {
            Self::Never => Some(Stage::Pvs),
            Self::IfDoorsOpened => Some(Stage::Doors),
            Self::Clear => None,
        }
    }
}

/// All that a set depends on.
#[derive(Clone, Copy, PartialEq)]
struct Source {
    doors: Stamp,
    cluster: u32,
    area: Option<u32>,
}

/// What may be seen from one cluster of one level.
#[derive(Clone, Default)]
pub(super) struct VisibleSet {
    source: Option<Source>,
    /// Indexed as the map's are.
    leaves: Vec<Sight>,
    faces: Vec<Sight>,
}

impl VisibleSet {
    /// The set of an eye. There is none in a wall, in the void or without vis.
    pub(super) fn of(&mut self, level: &Level, eye: Vec3) -> Option<&Self> {
        let map = &level.map;
        map.vis()?;
        let pvs = map.pvs_at(level.in_map_axes(eye.into()));
        let source = Source {
            doors: level.areas.stamp(),
            cluster: pvs.cluster()?,
            area: pvs.area(),
        };
        if self.source.replace(source) != Some(source) {
            self.refill(level, pvs.leaves(), source.area);
        }
        Some(self)
    }

    fn refill(&mut self, level: &Level, in_pvs: impl Iterator<Item = u32>, area: Option<u32>) {
        let Level { map, areas, .. } = level;
        for (sights, len) in [
            (&mut self.leaves, map.leaves().len()),
            (&mut self.faces, map.faces().len()),
        ] {
            sights.clear();
            sights.resize(len, Sight::Never);
        }
        for number in in_pvs.map(|leaf| leaf as usize) {
            let leaf = &map.leaves()[number];
            let sight = match area.zip(leaf.area.get()) {
                Some((from, to)) if areas.are_parted(from, to) => Sight::IfDoorsOpened,
                _ => Sight::Clear,
            };
            self.leaves[number] = sight;
            for &face in &map.leaf_faces()[leaf.faces.range()] {
                self.faces[face as usize] = self.faces[face as usize].max(sight);
            }
        }
        for &face in &level.strays {
            self.faces[face as usize] = Sight::Clear;
        }
    }

    pub(super) fn cluster(&self) -> Option<u32> {
        self.source.map(|source| source.cluster)
    }

    /// The stage that hides a face of the world, if any does.
    #[inline]
    pub(super) fn hides_face(&self, face: u32) -> Option<Stage> {
        self.faces[face as usize].blocker()
    }

    /// The stage that hides all of a box, if any does.
    pub(super) fn hides_box(&self, level: &Level, aabb: &Aabb) -> Option<Stage> {
        let [a, b] = [aabb.min(), aabb.max()].map(|corner| Vec3::from(level.in_map_axes(corner)));
        if a.is_nan() || b.is_nan() {
            return None;
        }
        let (min, max) = (a.min(b).into(), a.max(b).into());
        let mut best = Sight::Never;
        for leaf in level.map.leaves_touching(Bounds { min, max }) {
            best = best.max(self.leaves[leaf as usize]);
            if best == Sight::Clear {
                break;
            }
        }
        best.blocker()
    }
}

#[cfg(test)]
#[path = "../../../bsp-format/tests/support/builder.rs"]
mod builder;

#[cfg(test)]
mod tests {
    use bsp_format::{Map, MeshOptions, Shaders};

    use super::builder::{Dialect, MapBuilder};
    use super::*;

    #[test]
    fn the_set_is_kept_until_the_eye_changes_cluster_or_a_door_changes_state() {
        let mut map = MapBuilder::new(Dialect::Ibsp46);
        map.square([0.0; 3], 1.0);
        map.submodel([[-1.0; 3], [1.0; 3]]);
        map.entity(&[("classname", "func_door"), ("model", "*1")]);
        (map.planes, map.nodes) = (vec![[1.0, 0.0, 0.0, 0.0]], vec![[0, !0, !1]]);
        map.leaf(0, 0, &[0]);
        map.leaf(1, 1, &[0]);
        map.vis_rows(&[0b11, 0b11]);
        let bytes = map.build();
        let map = Map::parse(&bytes).unwrap();
        let mut level = Level::new(map, MeshOptions::new(), &Shaders::new()).unwrap();

        // Each call spoils the set, which only a refill mends.
        let mut set = VisibleSet::default();
        let mut is_refilled = |level: &Level, x: f32| {
            let is_fresh = set.of(level, Vec3::X * x).unwrap().hides_face(0).is_none();
            set.faces[0] = Sight::Never;
            is_fresh
        };
        let refills = [5.0, 9.0, -5.0, -9.0].map(|x| is_refilled(&level, x));
        assert_eq!(refills, [true, false, true, false]);
        level.set_visible(1, false).unwrap();
        level.set_door_open(1, true).unwrap();
        assert!(!is_refilled(&level, -9.0));
        level.set_door_open(1, false).unwrap();
        assert!(is_refilled(&level, -9.0));
    }
}
