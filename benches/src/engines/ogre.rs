//! Our end of `drivers/ogre.cpp`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;
use glam::Vec3;
use octacull_reference::{Bounds, Camera};

use super::compile::Recipe;
use super::driver::Driver;
use super::layout::{Layout, MOST_DEPTH};
use crate::contenders::{Caches, Contender, FLUSH_BYTES};
use crate::race::Seconds;
use crate::run::Missing;
use crate::sight::Sight;

/// A depth is tried on so many views.
const TRIAL_VIEWS: usize = 12;

static PROGRAM: LazyLock<Result<PathBuf, Missing>> = LazyLock::new(|| {
    // With no pkg-config the paths lead nowhere, and Ogre counts as missing.
    let [include, plugins] = ["includedir", "plugindir"].map(|variable| {
        let output = Command::new("pkg-config")
            .args(["--variable", variable, "OGRE"])
            .output();
        let bytes = output.map(|output| output.stdout).unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim().to_owned()
    });
    let recipe = Recipe {
        source: "ogre.cpp",
        header: "OgreOctreePrerequisites.h",
        packages: "libogre-1.12-dev pkg-config",
        flags: vec![
            format!("-isystem{include}/OGRE"),
            format!("-isystem{include}/OGRE/Plugins/OctreeSceneManager"),
            format!("{plugins}/Plugin_OctreeSceneManager.so"),
            format!("-Wl,-rpath,{plugins}"),
            "-Wno-deprecated-declarations".into(),
            "-lOgreMain".into(),
            "-pthread".into(),
        ],
    };
    recipe.program()
});

pub(crate) struct Ogre {
    driver: Driver,
    depth: u32,
    visible: Vec<u32>,
}

impl Ogre {
    /// An empty scene manager. The error may be [`Missing`].
    pub(crate) fn start(Layout { world, depth, .. }: &Layout) -> Result<Self> {
        let mut driver = Driver::start(&PROGRAM.clone()?)?;
        driver
            .say("set world")
            .send_points([world.min, world.max])
            .send_numbers([*depth]);
        Ok(Self {
            driver,
            depth: *depth,
            visible: Vec::new(),
        })
    }

    /// Adds bare octree nodes, in `order`. Returns the time and, if they are known, the bytes.
    pub(crate) fn build_bare(
        &mut self,
        boxes: &[Bounds],
        order: &[u32],
    ) -> Result<(Seconds, Option<usize>)> {
        let corners = order
            .iter()
            .map(|&id| boxes[id as usize])
            .flat_map(|it| [it.min, it.max]);
        self.driver
            .say("build bare")
            .send_points(corners)
            .send_numbers(order.iter().copied());
        let (time, bytes) = (self.driver.receive_time()?, self.driver.receive_count()?);
        Ok((time, (bytes > 0).then_some(bytes as usize)))
    }

    /// Adds scene nodes, each a parent, a position and the half size of its object.
    pub(crate) fn build_stock(
        &mut self,
        nodes: impl Iterator<Item = (Option<u32>, Vec3, Vec3)> + Clone,
    ) -> Result<Seconds> {
        let shapes = nodes
            .clone()
            .flat_map(|(_, position, half_size)| [position, half_size]);
        let parents = nodes.map(|(parent, ..)| parent.unwrap_or(u32::MAX));
        self.driver
            .say("build stock")
            .send_points(shapes)
            .send_numbers(parents)
            .receive_time()
    }

    /// The times to move scene nodes, to update the graph and to cull.
    pub(crate) fn frame(&mut self, moves: &[(u32, Vec3)], camera: Camera) -> Result<[Seconds; 3]> {
        let driver = self
            .driver
            .say("frame")
            .send_numbers(moves.iter().map(|it| it.0));
        driver
            .send_points(moves.iter().map(|it| it.1))
            .send_cameras([camera]);
        Ok([
            driver.receive_time()?,
            driver.receive_time()?,
            driver.receive_time()?,
        ])
    }

    /// What the last view found.
    pub(crate) fn visible(&mut self) -> Result<Vec<u32>> {
        self.driver.say("visible").receive(u32::from_ne_bytes)
    }

    /// The cell of each node's octant, by id.
    pub(crate) fn octants(&mut self) -> Result<Vec<Bounds>> {
        self.driver.say("octants").receive_boxes()
    }

    fn set_depth(&mut self, depth: u32) {
        if std::mem::replace(&mut self.depth, depth) != depth {
            self.driver.say("set depth").send_numbers([depth]);
        }
    }
}

impl Contender for Ogre {
    fn cull(&mut self, sight: &Sight) -> Result<&[u32]> {
        self.pass(std::slice::from_ref(sight), Caches::Kept)?;
        self.visible = self.visible()?;
        Ok(&self.visible)
    }

    fn pass(&mut self, sights: &[Sight], caches: Caches) -> Result<Seconds> {
        let flush_bytes = if caches == Caches::Flushed {
            FLUSH_BYTES
        } else {
            0
        };
        self.driver
            .say("cull")
            .send_cameras(sights.iter().map(|sight| sight.camera));
        Ok(self
            .driver
            .send_numbers([flush_bytes as u32])
            .receive_time()?
            / sights.len() as f64)
    }

    /// Goes deeper for as long as that gains, and if it never does, shallower.
    fn tune(&mut self, sights: &[Sight]) -> Result<Option<String>> {
        let sights = &sights[..sights.len().min(TRIAL_VIEWS)];
        let trial = |ogre: &mut Self, depth: u32| {
            ogre.set_depth(depth);
            anyhow::Ok(
                ogre.pass(sights, Caches::Kept)?
                    .min(ogre.pass(sights, Caches::Kept)?),
            )
        };
        let first = self.depth;
        let (mut best, mut least) = (first, trial(self, first)?);
        for step in [1, -1] {
            while let Some(depth) = best.checked_add_signed(step).filter(|&it| it <= MOST_DEPTH) {
                match trial(self, depth)? {
                    time if time < least => (best, least) = (depth, time),
                    _ => break,
                }
            }
            if best != first {
                break;
            }
        }
        self.set_depth(best);
        Ok(Some(format!("depth {best}")))
    }
}
