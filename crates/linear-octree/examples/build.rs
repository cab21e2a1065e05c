//! Indexes a grid of boxes under sparse ids, and shows how bad input is refused.

use linear_octree::{Aabb, Error, Octree};

fn main() -> Result<(), Error> {
    let object = |n: u32| {
        let corner = [n % 47, n / 47 % 47, n / (47 * 47)].map(|cell| 3.0 * cell as f32);
        (1000 * n, Aabb::new(corner, corner.map(|x| x + 1.0)))
    };
    let tree = Octree::from_pairs((0..100_000).map(object))?;
    println!("{} objects in {} bytes", tree.len(), tree.heap_bytes());

    let inside_out = Aabb::new([1.0; 3], [0.0; 3]);
    if let Err(error) = Octree::from_pairs([object(0), (42, inside_out)]) {
        println!("refused: {error}");
    }
    Ok(())
}
