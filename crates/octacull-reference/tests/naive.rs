//! The naive octree's shape, as its queries reveal it.

use octacull_reference::Bounds;
use octacull_reference::naive::NaiveOctree;

fn point(x: f32) -> Bounds {
    Bounds::cube([x; 3], 0.0)
}

#[test]
fn straddlers_stay_in_the_parent_and_children_are_tight() {
    let boxes = [-9.0, 9.0, 0.0].map(|centre| Bounds::cube([centre; 3], 1.0));
    let tree = NaiveOctree::new(&boxes, 1);
    assert_eq!(tree.candidates_in_box(&point(-8.0)), [2, 0]);
    assert_eq!(tree.candidates_in_box(&point(5.0)), [2]);
    assert_eq!(tree.candidates_in_box(&point(11.0)), []);
    assert_eq!(tree.candidates_in_frustum(&[[1.0, 0.0, 0.0, -5.0]]), [2, 1]);
    assert_eq!(tree.candidates_in_frustum(&[]), [2, 0, 1]);
}

#[test]
fn a_node_of_leaf_size_is_not_split() {
    let boxes = [point(0.0), point(1.0)];
    let candidates = |leaf_size| NaiveOctree::new(&boxes, leaf_size).candidates_in_box(&boxes[0]);
    assert_eq!(candidates(2), [0, 1]);
    assert_eq!(candidates(1), [0]);
}

#[test]
fn an_infinite_box_does_not_stop_the_split() {
    let tree = NaiveOctree::new(&[point(0.0), Bounds::EVERYTHING, point(1.0)], 1);
    assert_eq!(tree.candidates_in_box(&point(1.0)), [1, 2]);
    assert_eq!(tree.candidates_in_box(&point(1e30)), [1]);
}

#[test]
fn degenerate_scenes_build_in_bounded_depth() {
    let every_power_of_two = (-149..128).map(|e| point(2_f64.powi(e) as f32)).collect();
    for boxes in [
        Vec::new(),
        vec![point(1.0); 100_000],
        vec![Bounds::EVERYTHING; 100],
        every_power_of_two,
    ] {
        let tree = NaiveOctree::new(&boxes, 0);
        let candidates = tree.candidates_in_box(&Bounds::EVERYTHING);
        assert_eq!(candidates.len(), boxes.len());
    }
}
