//! Culls a field of crates as a camera turns on the spot.

use glam::{Quat, Vec3};
use octacull::{Aabb, Camera, Culler, Octree, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let corners = (0..250_000).map(|n| 4.0 * Vec3::new((n % 500) as f32, 0.0, (n / 500) as f32));
    let crates: Vec<_> = corners
        .map(|corner| Aabb::new(corner, corner + Vec3::ONE))
        .collect();
    let tree = Octree::from_boxes(&crates)?;

    let lens = Camera::perspective(60_f32.to_radians(), 16.0 / 9.0, 0.1, 800.0);
    let mut culler = Culler::new();
    for degrees in [0.0_f32, 90.0, 180.0, 270.0] {
        let forward = Quat::from_rotation_y(degrees.to_radians()) * Vec3::NEG_Z;
        let view = View::from_camera(&lens.looking_to([300.0, 2.0, 100.0], forward, Vec3::Y))?;
        let visible = culler.cull(&tree, &view);
        println!(
            "at {degrees:>3} degrees, draw {} of {} crates",
            visible.len(),
            tree.len()
        );
    }
    Ok(())
}
