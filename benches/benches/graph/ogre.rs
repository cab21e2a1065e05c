//! Real Ogre, through `drivers/ogre_scene.cpp`.

use std::process::Command;
use std::time::Duration;

use glam::Vec3;
use octacull_benches::driver::{Driver, Engine, Missing};
use octacull_reference::Lens;

use crate::stage::{Frame, Stage};
use crate::{Phases, Rival};

pub(crate) struct Ogre(Driver);

impl Ogre {
    /// Builds the stage in Morton order, which is Ogre's best. Says how long that took.
    pub(crate) fn new(stage: &Stage, depth: u32) -> Result<(Self, Duration), Missing> {
        let mut driver = Driver::start(&engine())?;
        let shapes = stage.nodes.iter().flat_map(|n| [n.position, n.half_size]);
        let parents = stage.nodes.iter().map(|n| n.parent.unwrap_or(u32::MAX));
        let time = driver
            .say("build")
            .send(floats(stage.world), f32::to_ne_bytes)
            .send([depth], u32::to_ne_bytes)
            .send(floats(shapes), f32::to_ne_bytes)
            .send(parents, u32::to_ne_bytes)
            .receive_time();
        Ok((Self(driver), time))
    }
}

impl Rival for Ogre {
    fn frame(&mut self, Frame { moves, camera }: &Frame) -> Phases {
        let Lens::Perspective { fov_y, aspect } = camera.lens else {
            unreachable!("the stages' cameras are all perspective");
        };
        let pose = [camera.eye, camera.forward, camera.up].concat();
        let lens = [fov_y, aspect, camera.near, camera.far];
        self.0
            .say("frame")
            .send(moves.iter().map(|it| it.0), u32::to_ne_bytes)
            .send(floats(moves.iter().map(|it| it.1)), f32::to_ne_bytes)
            .send(pose.into_iter().chain(lens), f32::to_ne_bytes);
        let [moving, update, cull] = [(); 3].map(|()| self.0.receive_time());
        [moving, update, cull, Duration::ZERO]
    }

    fn visible(&mut self) -> Vec<u32> {
        self.0.say("visible").receive(u32::from_ne_bytes)
    }
}

fn floats(vectors: impl IntoIterator<Item = Vec3>) -> impl Iterator<Item = f32> {
    vectors.into_iter().flat_map(<[f32; 3]>::from)
}

fn engine() -> Engine {
    // With no pkg-config the paths lead nowhere, and Ogre counts as missing.
    let [include, plugins] = ["includedir", "plugindir"].map(|variable| {
        let output = Command::new("pkg-config")
            .args(["--variable", variable, "OGRE"])
            .output();
        let bytes = output.map(|output| output.stdout).unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim().to_owned()
    });
    Engine {
        source: "ogre_scene.cpp",
        header: "OgreOctreeSceneManager.h",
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
    }
}
