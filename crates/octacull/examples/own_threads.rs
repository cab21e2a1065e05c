//! Culls for many lights from threads of one's own, with no rayon: the tree is shared, and each thread
//! keeps a culler.

use std::thread;

use glam::Vec3;
use octacull::{Aabb, Culler, Octree, View};

const THREADS: usize = 4;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let centres = (0..1_000_000).map(|n| {
        3.0 * Vec3::new(
            (n % 100) as f32,
            (n / 100 % 100) as f32,
            (n / 10_000) as f32,
        )
    });
    let balls: Vec<_> = centres
        .map(|centre| Aabb::from_sphere(centre, 0.5))
        .collect();
    let tree = Octree::from_boxes(&balls)?;

    let mut views = Vec::new();
    for light in 0..8 {
        let position = Vec3::splat(40.0 * light as f32);
        views.extend(View::point_light(position, 25.0)?);
        views.push(View::spot_light(
            position,
            Vec3::NEG_Y,
            30_f32.to_radians(),
            60.0,
        )?);
    }

    // An engine would keep these from frame to frame, in its workers.
    let mut cullers: [Culler; THREADS] = Default::default();
    let shares = views.chunks(views.len().div_ceil(THREADS));
    thread::scope(|scope| {
        let tree = &tree;
        let jobs: Vec<_> = (cullers.iter_mut().zip(shares))
            .map(|(culler, views)| scope.spawn(move || culler.cull_views(tree, views)))
            .collect();
        for (number, job) in jobs.into_iter().enumerate() {
            let results = job.join().expect("a cull does not panic");
            let casters: usize = results.iter().map(|visible| visible.len()).sum();
            println!(
                "thread {number}: {casters} casters in {} shadow maps",
                results.len()
            );
        }
    });
    Ok(())
}
