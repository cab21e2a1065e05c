//! A moving world, culled each frame for a camera and the sun's four shadow cascades in one call.

use glam::{Mat4, Quat, Vec3};
use octacull::{Aabb, Camera, Culler, Octree, View, ViewError};

const DRAWN: u32 = 0b01;
const CASTS_SHADOWS: u32 = 0b10;

const SUNLIGHT: Vec3 = Vec3::new(0.4, -0.8, 0.45);
const SPLITS: [f32; 5] = [0.0, 20.0, 60.0, 200.0, 600.0];

/// Each car is two objects with one box: its detailed mesh, then its rough one.
const CARS: u32 = 2000;
const DETAIL_ENDS_AT: f32 = 80.0;
const HOUSES: u32 = 90_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut tree = Octree::from_objects(cars(0.0).chain(houses()))?;
    for car in 0..CARS {
        tree.set_distance_range(2 * car, 0.0..DETAIL_ENDS_AT)?;
        tree.set_distance_range(2 * car + 1, DETAIL_ENDS_AT..f32::INFINITY)?;
        // A distant car's shadow is not worth drawing.
        tree.set_layers(2 * car + 1, DRAWN)?;
    }

    let (mut culler, mut views) = (Culler::new(), Vec::new());
    for second in 0..3 {
        let time = second as f32;
        tree.update(cars(time))?;
        fill_views(&mut views, time)?;

        let (seen, cascades) = culler
            .cull_views(&tree, &views)
            .split_first()
            .ok_or("no views")?;
        println!(
            "at {second} s, draw {} of {} objects, nearest first",
            seen.len(),
            tree.len()
        );
        for (ends, casters) in SPLITS.windows(2).zip(cascades) {
            print!(
                "  {:>3} to {:>3} m: {:>4} casters",
                ends[0],
                ends[1],
                casters.len()
            );
            match casters.depth_range() {
                Some(depths) => println!(", in a shadow map from depth {depths:.0?}"),
                None => println!(),
            }
        }
        for id in [20, 21] {
            println!("  object {id}: {}", views[0].explain(&tree, id));
        }
    }
    Ok(())
}

/// The camera's view, then the cascades'.
fn fill_views(views: &mut Vec<View>, time: f32) -> Result<(), ViewError> {
    let lens = Camera::perspective(60_f32.to_radians(), 16.0 / 9.0, 0.1, 600.0);
    let camera = lens.looking_to([0.0, 12.0, 40.0 * time], Vec3::NEG_Z, Vec3::Y);
    let camera = View::from_camera(&camera)?;

    views.clear();
    views.push(
        camera
            .clone()
            .with_layers(DRAWN)
            .with_distance_ranges()?
            .with_least_size(4.0 / 1080.0)?
            .with_front_to_back()?,
    );
    for ends in SPLITS.windows(2) {
        // These measure distance from the camera, so they pick the meshes that it picks.
        let casters = camera.shadow_casters(SUNLIGHT, ends[0]..ends[1])?;
        views.push(
            casters
                .with_layers(CASTS_SHADOWS)
                .with_distance_ranges()?
                .with_bounds(),
        );
    }
    Ok(())
}

/// They drive in circles around the origin.
fn cars(time: f32) -> impl Iterator<Item = (u32, Aabb)> {
    let body = Aabb::new([-2.2, 0.0, -0.9], [2.2, 1.5, 0.9]);
    (0..CARS).flat_map(move |car| {
        let radius = 30.0 + car as f32 / 2.0;
        let turn = Quat::from_rotation_y(car as f32 * 1.885 + 10.0 * time / radius);
        let pose = Mat4::from_rotation_translation(turn, turn * Vec3::NEG_Z * radius);
        [2 * car, 2 * car + 1].map(|id| (id, body.transformed(pose.to_cols_array())))
    })
}

fn houses() -> impl Iterator<Item = (u32, Aabb)> {
    (0..HOUSES).map(|house| {
        let corner = 20.0
            * Vec3::new(
                (house % 300) as f32 - 150.0,
                0.0,
                (house / 300) as f32 - 150.0,
            );
        let size = Vec3::new(9.0, 4.0 + (house % 7) as f32, 9.0);
        (2 * CARS + house, Aabb::new(corner, corner + size))
    })
}
