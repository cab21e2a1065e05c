//! Builds a terrain of four materials, flies over it, and says what each frame would draw.
//!
//! `cargo run --release -p octacull-scene --example terrain`

use octacull::{Camera, View};
use octacull_scene::{MeshCuller, StaticMesh};

const SIDE: u32 = 512;
const MATERIALS: [&str; 4] = ["sand", "grass", "rock", "snow"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (positions, indices) = terrain();
    let buffers = indices.map(|indices| (positions.iter().copied(), indices));
    let mesh = StaticMesh::new(buffers)?;
    // A renderer would upload `mesh.positions()` and `mesh.indices()` here, once.
    println!("{} triangles", mesh.indices().len() / 3);

    let mut culler = MeshCuller::new();
    for frame in 0..4 {
        let eye = [256.0, 40.0, 500.0 - 120.0 * frame as f32];
        let camera = Camera::perspective(60_f32.to_radians(), 16.0 / 9.0, 0.1, 200.0);
        let camera = camera.looking_to(eye, [0.0, -0.4, -1.0], [0.0, 1.0, 0.0]);
        let draws = culler.cull(&mesh, &View::from_camera(&camera)?);

        // These bytes go to the indirect buffer.
        let bytes: &[u8] = bytemuck::cast_slice(draws.records());
        let (triangles, size) = (draws.triangle_count(), bytes.len());
        println!("frame {frame}: {triangles} triangles in {size} bytes of draws");
        for batch in draws.buffers() {
            // Bind the material, then `multi_draw_indexed_indirect(indirect, offset, count)`.
            let offset = size_of_val(&draws.records()[..batch.first_record]);
            let (material, count) = (MATERIALS[batch.buffer], batch.records.len());
            println!("  {material:5} {count:3} draws from byte {offset}");
        }
    }
    Ok(())
}

/// A grid of hills, and each material's triangles: the higher the ground, the later the material.
fn terrain() -> (Vec<[f32; 3]>, [Vec<u32>; MATERIALS.len()]) {
    let grid = |side| (0..side).flat_map(move |z| (0..side).map(move |x| (x, z)));
    let positions = Vec::from_iter(grid(SIDE + 1).map(|(x, z)| {
        let (x, z) = (x as f32, z as f32);
        [x, 16.0 + 15.0 * (x / 40.0).sin() * (z / 55.0).cos(), z]
    }));
    let mut indices = MATERIALS.map(|_| Vec::new());
    for (x, z) in grid(SIDE) {
        let [a, b] = [z, z + 1].map(|z| z * (SIDE + 1) + x);
        let material = positions[a as usize][1] as usize / 8;
        indices[material].extend([a, b, a + 1, a + 1, b, b + 1]);
    }
    (positions, indices)
}
