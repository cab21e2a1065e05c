//! What a game asks of its world in a frame: `cargo run -p linear-octree --example queries`.

use std::ops::ControlFlow;

use linear_octree::{Aabb, Octree, PairQuery, Pairs, Query, Ray};

const SCENERY: u32 = 1 << 0;
const BALLS: u32 = 1 << 1;

const GROUND: u32 = 1000;
const RADIUS: f32 = 1.0;

/// A hundred balls lie in rows, some of them close enough to touch.
fn centre(id: u32) -> [f32; 3] {
    let (column, row) = ((id % 10) as f32, (id / 10) as f32);
    [column * (1.5 + 0.5 * row), RADIUS, 5.0 * row]
}

/// How far along `ray` a ball begins.
fn distance_to_ball(ray: &Ray, id: u32) -> Option<f32> {
    let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let offset = [0, 1, 2].map(|axis| centre(id)[axis] - ray.origin()[axis]);
    let along = dot(offset, ray.direction());
    let half_chord_squared = RADIUS * RADIUS - (dot(offset, offset) - along * along);
    (half_chord_squared >= 0.0).then(|| along - half_chord_squared.sqrt())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut tree = Octree::new();
    for id in 0..100 {
        let corner = |side: f32| centre(id).map(|x| x + side * RADIUS);
        tree.insert(id, Aabb::new(corner(-1.0), corner(1.0)))?;
        tree.set_layers(id, BALLS)?;
    }
    let far = f32::INFINITY;
    tree.insert(GROUND, Aabb::new([-far; 3], [far, 0.0, far]))?;
    tree.set_layers(GROUND, SCENERY)?;

    // Keep the buffers from frame to frame, and nothing is allocated.
    let (mut ids, mut hits, mut pairs) = (Vec::new(), Vec::new(), Pairs::new());

    let blast = Query::sphere([10.0, 0.0, 20.0], 4.0)?.with_layers(BALLS);
    tree.find(&blast, &mut ids);
    println!("the blast reaches balls {ids:?}");

    let doorway = Query::aabb(Aabb::new([0.0, 0.5, 9.0], [1.0, 3.0, 11.0]))?;
    if let ControlFlow::Break(id) = tree.visit(&doorway, ControlFlow::Break) {
        println!("ball {id} blocks the doorway");
    }

    let drop = Ray::new([-20.0, 7.0, 0.0], [0.0, -1.0, 0.0])?.with_layers(SCENERY);
    if let Some(hit) = tree.nearest_hit(&drop) {
        println!(
            "a stone falls {} to {:?}",
            hit.distance,
            drop.at(hit.distance)
        );
    }

    let shot = Ray::segment([0.9, 1.9, -10.0], [0.0, 1.0, 30.0])?.with_layers(BALLS);
    tree.find_hits(&shot, &mut hits);
    println!(
        "a shot crosses {} boxes, first {:?}",
        hits.len(),
        hits.first()
    );
    let struck = tree.nearest_hit_with(&shot, |hit| distance_to_ball(&shot, hit.id));
    println!("of the balls in them, it strikes {struck:?}");

    tree.find_pairs(&PairQuery::new().with_layers(BALLS), &mut pairs)?;
    println!("{} pairs of balls may collide", pairs.len());
    Ok(())
}
