//! Our end of `drivers/irrlicht.cpp`.

#![allow(dead_code, reason = "two benchmarks each use their own part")]

use std::time::Duration;

use octacull_benches::driver::{Driver, Engine, Missing};
use octacull_reference::irrlicht::Buffer;
use octacull_reference::{Bounds, Camera, Lens};

/// The real engine, in a process of its own.
pub(crate) struct Irrlicht(Driver);

impl Irrlicht {
    pub(crate) fn start() -> Result<Self, Missing> {
        let flags = ["-isystem", "/usr/include/irrlicht", "-lIrrlicht"];
        let driver = Driver::start(&Engine {
            source: "irrlicht.cpp",
            header: "irrlicht.h",
            packages: "libirrlicht-dev",
            flags: flags.map(String::from).into(),
        });
        driver.map(Self)
    }

    pub(crate) fn set_map(&mut self, name: &str, bytes: &[u8]) {
        let path = format!("maps/{name}.bsp");
        self.0.say("set map").say(&path).send_bytes(bytes);
    }

    /// The time that it takes, and the world's triangles.
    pub(crate) fn load_map(&mut self) -> (Duration, usize) {
        let time = self.0.say("load map").receive_time();
        (time, self.0.receive(u32::from_ne_bytes)[0] as usize)
    }

    pub(crate) fn set_scene(&mut self, buffers: &[Buffer], cameras: &[Camera]) {
        let narrow = |&index: &u32| u16::try_from(index).expect("Irrlicht's indices have 16 bits");
        self.0.say("set mesh");
        self.0.send([buffers.len() as u32], u32::to_ne_bytes);
        for Buffer { positions, indices } in buffers {
            let positions = positions.iter().flatten().copied();
            self.0.send(positions, f32::to_ne_bytes);
            self.0.send(indices.iter().map(narrow), u16::to_ne_bytes);
        }
        let numbers = cameras.iter().flat_map(|camera| {
            let Lens::Perspective { fov_y, aspect } = camera.lens else {
                panic!("the driver takes perspective cameras only")
            };
            let lens = [fov_y, aspect, camera.near, camera.far];
            [&camera.eye[..], &camera.forward, &camera.up, &lens].concat()
        });
        self.0.say("set cameras").send(numbers, f32::to_ne_bytes);
    }

    pub(crate) fn build(&mut self) -> Duration {
        self.0.say("build").receive_time()
    }

    /// For each camera, the triangles submitted and the box that was searched for them.
    pub(crate) fn submitted(&mut self) -> Vec<(usize, Bounds)> {
        let counts = self.0.say("count").receive(u32::from_ne_bytes);
        let numbers = self.0.receive(f32::from_ne_bytes);
        let boxes = numbers.as_chunks().0.as_chunks().0.iter();
        let boxes = boxes.map(|&[min, max]| Bounds { min, max });
        counts.iter().map(|&it| it as usize).zip(boxes).collect()
    }

    /// The time of some passes over all cameras, after one that warms the caches.
    pub(crate) fn cull(&mut self, passes: u32) -> Duration {
        self.0.say("cull").send([passes], u32::to_ne_bytes);
        self.0.receive_time()
    }
}
