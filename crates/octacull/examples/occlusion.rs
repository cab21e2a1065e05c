//! A walk down a street. The buildings hide one another, and then the crates that lie around them.
//!
//! Give a file name to save the last frame's depths as a PGM image.

use std::error::Error;

use octacull::{Aabb, Camera, Culler, Occluder, OcclusionBuffer, Octree, View};

const BLOCKS: u32 = 40;

fn main() -> Result<(), Box<dyn Error>> {
    let (mut buildings, mut crates) = (Vec::new(), Vec::new());
    for block in 0..BLOCKS * BLOCKS {
        let [x, z] = [block % BLOCKS, block / BLOCKS].map(|at| at as f32 * 40.0);
        let height = 10.0 + (block * 7 % 30) as f32;
        buildings.push(Aabb::new(
            [x + 5.0, 0.0, z + 5.0],
            [x + 35.0, height, z + 35.0],
        ));
        for along in (6..34).step_by(2).map(|along| along as f32) {
            crates.push(Aabb::from_sphere([x + 4.0, 0.5, z + along], 0.5));
            crates.push(Aabb::from_sphere([x + along, 0.5, z + 4.0], 0.5));
        }
    }
    let (town, props) = (
        Octree::from_boxes(&buildings)?,
        Octree::from_boxes(&crates)?,
    );
    let (mut culler, mut buffer) = (Culler::new(), OcclusionBuffer::new(640, 360)?);

    for step in 0..4 {
        let eye = [800.0, 1.8, 100.0 + 17.0 * step as f32];
        let camera = Camera::perspective(1.0, 16.0 / 9.0, 0.1, 2000.0);
        let view = View::from_camera(&camera.looking_to(eye, [0.3, 0.0, 1.0], [0.0, 1.0, 0.0]))?;

        buffer.begin(&view)?;
        let solid = |id: u32| Some(Occluder::solid(buildings[id as usize]));
        let houses = culler
            .cull_occluding(&town, &view, &mut buffer, solid)
            .len();
        let seen = culler.cull_occluded(&props, &view, &buffer).len();

        let in_view = culler.cull(&props, &view);
        println!(
            "{houses} buildings and {seen} crates to draw, of {} crates in view",
            in_view.len()
        );
        if let Some(&id) = in_view.last() {
            println!("  crate {id}: {}", buffer.explain(&props, &view, id));
        }
    }

    if let Some(path) = std::env::args_os().nth(1) {
        let mut image = format!("P5 {} {} 255\n", buffer.width(), buffer.height()).into_bytes();
        image.extend(
            buffer
                .depths()
                .map(|depth| (255.0 / (1.0 + depth / 30.0)) as u8),
        );
        std::fs::write(path, image)?;
    }
    Ok(())
}
