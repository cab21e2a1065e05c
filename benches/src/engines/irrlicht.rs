//! Our end of `drivers/irrlicht.cpp`.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use octacull_reference::irrlicht::Buffer;
use octacull_reference::{Bounds, Camera};

use super::compile::Recipe;
use super::driver::Driver;
use crate::race::Seconds;
use crate::run::Missing;

static PROGRAM: LazyLock<Result<PathBuf, Missing>> = LazyLock::new(|| {
    let recipe = Recipe {
        source: "irrlicht.cpp",
        header: "IrrCompileConfig.h",
        packages: "libirrlicht-dev",
        flags: ["-isystem", "/usr/include/irrlicht", "-lIrrlicht"]
            .map(String::from)
            .into(),
    };
    recipe.program()
});

pub(crate) struct Irrlicht(Driver);

impl Irrlicht {
    /// The error may be [`Missing`].
    pub(crate) fn start() -> Result<Self> {
        Driver::start(&PROGRAM.clone()?).map(Self)
    }

    pub(crate) fn set_map(&mut self, bytes: &[u8]) {
        self.0
            .say("set map")
            .say("maps/level.bsp")
            .send_bytes(bytes);
    }

    /// The time that it takes, and the world's triangles.
    pub(crate) fn load_map(&mut self) -> Result<(Seconds, usize)> {
        let time = self.0.say("load map").receive_time()?;
        Ok((time, self.0.receive_count()? as usize))
    }

    pub(crate) fn set_scene(&mut self, buffers: &[Buffer], cameras: &[Camera]) -> Result<()> {
        self.0.say("set mesh").send_numbers([buffers.len() as u32]);
        for Buffer { positions, indices } in buffers {
            let narrow = indices
                .iter()
                .map(|&index| u16::try_from(index).ok().map(u16::to_ne_bytes));
            let indices = narrow
                .collect::<Option<Vec<_>>>()
                .context("its indices have only 16 bits")?;
            self.0
                .send_points(positions.iter().copied())
                .send_bytes(indices.as_flattened());
        }
        self.0
            .say("set cameras")
            .send_cameras(cameras.iter().copied());
        Ok(())
    }

    pub(crate) fn build(&mut self) -> Result<Seconds> {
        self.0.say("build").receive_time()
    }

    /// For each camera, the triangles submitted and the box that was searched for them.
    pub(crate) fn submitted(&mut self) -> Result<Vec<(usize, Bounds)>> {
        let counts = self.0.say("count").receive(u32::from_ne_bytes)?;
        Ok(counts
            .iter()
            .map(|&it| it as usize)
            .zip(self.0.receive_boxes()?)
            .collect())
    }

    /// The time of some passes over all cameras, after one that warms the caches.
    pub(crate) fn cull(&mut self, passes: usize) -> Result<Seconds> {
        self.0
            .say("cull")
            .send_numbers([passes as u32])
            .receive_time()
    }
}
