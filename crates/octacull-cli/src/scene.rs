//! What `cull` works on, whichever kind of file it came from.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bsp_format::{Map, MeshOptions};
use octacull::Octree;
use octacull_scene::Level;

use crate::args::{BackFaces, CullArgs};
use crate::box_csv::{self, Table};
use crate::maps::{Maps, has_extension};

pub(crate) struct Scene {
    pub(crate) name: String,
    pub(crate) content: Content,
    /// About what is missing or could not be read, and was done without.
    pub(crate) warnings: Vec<String>,
}

pub(crate) enum Content {
    /// Ids count data rows, and Y is up.
    Boxes(Box<Boxes>),
    /// Ids are face indexes, and Z is up.
    Level(Box<Level>),
}

pub(crate) struct Boxes {
    pub(crate) tree: Octree,
    /// By id, as far as it goes.
    pub(crate) is_solid: Vec<bool>,
}

impl Scene {
    pub(crate) fn load(args: &CullArgs) -> Result<Self> {
        let (back_faces, occludes) = (args.level.back_faces, args.occlusion.is_some());
        match Maps::open(&args.input, args.map.as_deref())? {
            None => {
                ensure!(
                    back_faces == BackFaces::Keep,
                    "--back-faces drop needs a map: a CSV's boxes have no front"
                );
                Self::from_csv(&args.input, occludes)
            }
            Some(maps) => {
                let name = maps.single()?;
                // Nothing else needs the scripts, which are many.
                let needs_scripts = occludes || back_faces == BackFaces::Drop;
                Self::from_map(&maps, name, needs_scripts, occludes)
                    .with_context(|| name.to_owned())
            }
        }
    }

    fn from_csv(path: &Path, occludes: bool) -> Result<Self> {
        let Table { boxes, is_solid } = read_csv(path, occludes)?;
        let tree = Octree::from_boxes(&boxes)?;
        let lacks_column = occludes && is_solid.len() < boxes.len();
        let warning =
            "--occlusion hides nothing: the file has no occluder column to mark the solid boxes";
        Ok(Self {
            name: path.display().to_string(),
            content: Content::Boxes(Boxes { tree, is_solid }.into()),
            warnings: Vec::from_iter(lacks_column.then(|| warning.to_owned())),
        })
    }

    fn from_map(maps: &Maps<'_>, name: &str, needs_scripts: bool, occludes: bool) -> Result<Self> {
        let bytes = maps.read(name)?;
        let map = Map::parse(&bytes)?;
        let (shaders, bad_scripts) = match needs_scripts {
            true => maps.archive().shaders(),
            false => Default::default(),
        };
        let level = Level::new(map, MeshOptions::new(), &shaders)?;
        let unread = maps.archive().skipped().iter().chain(&bad_scripts);
        let mut warnings = Vec::from_iter(unread.map(ToString::to_string));
        if occludes && shaders.iter().len() == 0 {
            let warning = "there are no shader scripts, so --occlusion may take gratings and panes \
                           for walls: give the game's folder";
            warnings.push(warning.to_owned());
        }
        Ok(Self {
            name: name.to_owned(),
            content: Content::Level(level.into()),
            warnings,
        })
    }
}

fn read_csv(path: &Path, wants_occluders: bool) -> Result<Table> {
    let name = path.display();
    let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
    box_csv::read(file, wants_occluders).with_context(|| match has_extension(path, "csv") {
        true => name.to_string(),
        false => format!("{name} (read as CSV, being neither a .bsp nor a .pk3)"),
    })
}
