//! What `cull` works on, whichever kind of file it came from.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bsp_format::{Map, MeshOptions};
use octacull::Octree;
use octacull_scene::Level;

use crate::args::BackFaces;
use crate::input::{self, Input, Maps};

pub(crate) struct Scene {
    pub(crate) name: String,
    pub(crate) content: Content,
    /// About the files that could not be read, and were done without.
    pub(crate) warnings: Vec<String>,
}

pub(crate) enum Content {
    /// Ids count data rows, and Y is up.
    Boxes(Box<Octree>),
    /// Ids are face indexes, and Z is up.
    Level(Box<Level>),
}

impl Scene {
    pub(crate) fn load(input: &Input<'_>, back_faces: BackFaces) -> Result<Self> {
        match input {
            Input::Csv(path) => {
                ensure!(
                    back_faces == BackFaces::Keep,
                    "--back-faces drop needs a map: a CSV's boxes have no front"
                );
                Self::from_csv(path)
            }
            Input::Maps(maps) => {
                let name = maps.single()?;
                Self::from_map(maps, name, back_faces).with_context(|| name.to_owned())
            }
        }
    }

    fn from_csv(path: &Path) -> Result<Self> {
        let tree = Octree::from_boxes(&input::read_csv(path)?)?;
        Ok(Self {
            name: path.display().to_string(),
            content: Content::Boxes(tree.into()),
            warnings: Vec::new(),
        })
    }

    fn from_map(maps: &Maps<'_>, name: &str, back_faces: BackFaces) -> Result<Self> {
        let bytes = maps.read(name)?;
        let map = Map::parse(&bytes)?;
        // Nothing else needs the scripts, which are many.
        let (shaders, bad_scripts) = match back_faces {
            BackFaces::Drop => maps.shaders(),
            BackFaces::Keep => Default::default(),
        };
        let level = Level::new(map, MeshOptions::new(), &shaders)?;
        let unread = maps.skipped().iter().chain(&bad_scripts);
        Ok(Self {
            name: name.to_owned(),
            content: Content::Level(level.into()),
            warnings: unread.map(ToString::to_string).collect(),
        })
    }
}
