//! What `cull` works on, whichever kind of file it came from.

use std::path::Path;

use anyhow::{Context, Result};
use bsp_format::{Map, SpawnPoint};
use octacull::{Aabb, Octree};

use crate::input::{self, Input, Maps};

pub(crate) struct Scene {
    pub(crate) name: String,
    pub(crate) tree: Octree,
    pub(crate) kind: Kind,
}

pub(crate) enum Kind {
    /// Ids count data rows, and Y is up.
    Boxes,
    /// Ids are face indexes, and Z is up.
    Map { spawns: Vec<SpawnPoint> },
}

impl Scene {
    pub(crate) fn load(input: &Input<'_>) -> Result<Self> {
        match input {
            Input::Csv(path) => Self::from_csv(path),
            Input::Maps(maps) => {
                let name = maps.single()?;
                Self::from_map(maps, name).with_context(|| name.to_owned())
            }
        }
    }

    fn from_csv(path: &Path) -> Result<Self> {
        let tree = Octree::from_boxes(&input::read_csv(path)?)?;
        Ok(Self {
            name: path.display().to_string(),
            tree,
            kind: Kind::Boxes,
        })
    }

    fn from_map(maps: &Maps<'_>, name: &str) -> Result<Self> {
        let bytes = maps.read(name)?;
        let map = Map::parse(&bytes)?;
        let faces = map.world_face_bounds();
        let tree = Octree::from_pairs(faces.map(|(id, face)| (id, Aabb::new(face.min, face.max))))?;
        let spawns = map.entities().spawn_points().collect();
        Ok(Self {
            name: name.to_owned(),
            tree,
            kind: Kind::Map { spawns },
        })
    }
}
