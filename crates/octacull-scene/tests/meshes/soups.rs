//! Seeded meshes.

use fastrand::Rng;
use octacull_reference::Bounds;
use octacull_reference::irrlicht::Buffer;

/// A triangle between random corners of each box, dealt out to buffers of very unequal sizes.
pub(crate) fn soup(boxes: &[Bounds], buffer_count: usize, seed: u64) -> Vec<Buffer> {
    let mut random = Rng::with_seed(seed);
    let mut buffers = vec![Buffer::default(); buffer_count];
    for Bounds { min, max } in boxes {
        let buffer = &mut buffers[(random.f64().powi(4) * buffer_count as f64) as usize];
        for _ in 0..3 {
            let corner = [0, 1, 2].map(|axis| if random.bool() { min[axis] } else { max[axis] });
            buffer.indices.push(buffer.positions.len() as u32);
            buffer
                .positions
                .push(corner.map(|x| x.clamp(f32::MIN, f32::MAX)));
        }
    }
    buffers
}

/// Hills of `side` x `side` unit quads around the origin, row by row, with shared vertices. Y is up.
pub(crate) fn terrain(side: u32) -> Buffer {
    let grid = |side| (0..side).flat_map(move |row| (0..side).map(move |column| [column, row]));
    let positions = grid(side + 1).map(|point| {
        let [x, z] = point.map(|it| it as f32 - side as f32 / 2.0);
        [x, (x / 7.0).sin() + (z / 5.0).cos() - 4.0, z]
    });
    let indices = grid(side).flat_map(|[column, row]| {
        let [near, far] = [row, row + 1].map(|row| row * (side + 1) + column);
        [near, far, near + 1, near + 1, far, far + 1]
    });
    Buffer {
        positions: positions.collect(),
        indices: indices.collect(),
    }
}
