//! Time and memory for each object, as the scene grows.

use octacull::Octree;
use octacull_benches::turns::{median, time};
use octacull_reference::scenes;

use crate::world::World;

pub(crate) fn run() {
    println!("\nscaling, uniform: nanoseconds for each object built or moved");
    println!(
        "{:>12}{:>9}{:>9}{:>9}{:>9}{:>9}{:>9}",
        "objects", "bytes", "rebuild", "1%", "10%", "100%", "teleport"
    );
    for count in [100_000, 1_000_000, 10_000_000] {
        let mut world = World::new(&scenes::uniform(count, 1));
        // The same density at every size, so that a step crosses as many borders.
        let scale = (count as f32 / 1e6).cbrt();
        for aabb in &mut world.boxes {
            *aabb = crate::world::shifted(*aabb, aabb.min().map(|x| x * (scale - 1.0)));
        }
        world.start.clone_from(&world.boxes);
        let mut tree = Octree::from_boxes(&world.boxes).unwrap();
        print!(
            "{count:>12}{:>9.1}",
            tree.heap_bytes() as f64 / count as f64
        );

        type Change = fn(&mut World);
        type Edit = fn(&mut Octree, &World);
        let update: Edit = |tree, world| tree.update(world.moves.iter().copied()).unwrap();
        let columns: [(Change, Edit); 5] = [
            (
                |world| world.drift(100),
                |tree, world| tree.rebuild(&world.boxes).unwrap(),
            ),
            (|world| world.drift(1), update),
            (|world| world.drift(10), update),
            (
                |world| world.drift(100),
                |tree, world| tree.update_all(&world.boxes).unwrap(),
            ),
            (|world| world.teleport(1), update),
        ];
        for (change, edit) in columns {
            let sample = |_| {
                change(&mut world);
                time(|| edit(&mut tree, &world))
            };
            let time = median((0..5).map(sample).collect());
            print!(
                "{:>9.1}",
                time.as_secs_f64() * 1e9 / world.moves.len() as f64
            );
        }
        println!();
    }
}
