//! The triangle octree and the exact triangle test, on cases worked out by hand.

use octacull_reference::Bounds;
use octacull_reference::irrlicht::{Buffer, TriangleOctree, planes_of_box, touches};

fn buffer(triangles: &[[[f32; 3]; 3]]) -> Buffer {
    Buffer {
        positions: triangles.as_flattened().to_vec(),
        indices: (0..3 * triangles.len() as u32).collect(),
    }
}

fn small_at(x: f32) -> [[f32; 3]; 3] {
    [[x, 0.0, 0.0], [x + 1.0, 0.0, 0.0], [x, 0.0, 0.0]]
}

#[test]
fn a_straddler_stays_in_the_parent_and_comes_with_either_child() {
    let buffers = [
        buffer(&[small_at(0.0), small_at(9.0)]),
        buffer(&[]),
        buffer(&[small_at(4.5), small_at(8.0)]),
    ];
    let near = |node_indices, x| {
        let tree = TriangleOctree::new(&buffers, node_indices);
        tree.candidates_in_box(&Bounds::cube([x, 0.0, 0.0], 0.1))
    };
    assert_eq!(near(11, 0.5), [vec![0], vec![], vec![0]]);
    assert_eq!(near(11, 9.5), [vec![1], vec![], vec![0, 1]]);
    assert_eq!(near(12, 0.5), [vec![0, 1], vec![], vec![0, 1]]);
    assert_eq!(near(12, 20.0), [[]; 3]);
}

#[test]
fn a_triangle_touches_a_box_only_if_they_share_a_point() {
    let cube = planes_of_box(&Bounds::cube([0.0; 3], 1.0));
    let across_the_corner = |sum: f32| [[sum, 0.0, 0.0], [0.0, sum, 0.0], [9.0, 9.0, 0.0]];
    assert!(touches(across_the_corner(2.0), &cube));
    // No one side has all three corners beyond it.
    assert!(!touches(across_the_corner(2.001), &cube));

    let around = [[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]];
    assert!(touches(around, &cube));
    assert!(touches([[1.0; 3]; 3], &cube) && !touches([[1.001; 3]; 3], &cube));
    assert!(touches([[1e30; 3]; 3], &planes_of_box(&Bounds::EVERYTHING)));
}
