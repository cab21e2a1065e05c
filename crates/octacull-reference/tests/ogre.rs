//! Ogre's placement rules, and the faults of Ogre's that are not reproduced.

use octacull_reference::Bounds;
use octacull_reference::ogre::{Placement, Query, SceneManager};

/// Cells are 32, 16, 8 and 4 wide. Ids are indexes into `boxes`.
fn scene(boxes: &[Bounds]) -> SceneManager {
    let mut scene = SceneManager::new(Bounds::cube([0.0; 3], 16.0), 3);
    for (id, &bounds) in (0..).zip(boxes) {
        scene.insert(id, bounds);
    }
    scene
}

fn cube(centre: f32, half_size: f32) -> Bounds {
    Bounds::cube([centre; 3], half_size)
}

fn octant(depth: usize, min: f32, max: f32) -> Option<Placement> {
    let (min, max) = ([min; 3], [max; 3]);
    let cell = Bounds { min, max };
    Some(Placement { depth, cell })
}

fn placed(bounds: Bounds) -> Option<Placement> {
    scene(&[bounds]).octant_of(0)
}

#[test]
fn a_node_sinks_while_the_cell_is_twice_its_size() {
    assert_eq!(placed(cube(1.0, 0.0)), octant(3, 0.0, 4.0));
    assert_eq!(placed(cube(1.0, 2.0)), octant(3, 0.0, 4.0));
    assert_eq!(placed(cube(1.0, 2.125)), octant(2, 0.0, 8.0));
    assert_eq!(placed(cube(1.0, 8.0)), octant(1, 0.0, 16.0));
    assert_eq!(placed(cube(1.0, 8.125)), octant(0, -16.0, 16.0));

    let (min, max) = ([1.0; 3], [1.0, 10.0, 1.0]);
    assert_eq!(placed(Bounds { min, max }), octant(1, 0.0, 16.0));
}

#[test]
fn a_tie_goes_to_the_lower_child() {
    assert_eq!(placed(cube(0.0, 1.0)), octant(3, -4.0, 0.0));
}

#[test]
fn the_default_world_has_256_cells_a_side() {
    let mut scene = SceneManager::default();
    scene.insert(7, cube(1.0, 0.5));
    assert_eq!(scene.octant_of(7), octant(8, 0.0, 78.125));
}

#[test]
fn nodes_outside_the_world_stay_on_the_root() {
    for bounds in [cube(16.0, 1.0), cube(1e30, 0.0), Bounds::EVERYTHING] {
        assert_eq!(placed(bounds), octant(0, -16.0, 16.0));
    }
}

#[test]
fn a_node_keeps_its_octant_until_it_leaves_the_cell() {
    let mut scene = scene(&[cube(1.0, 3.0)]);
    for (bounds, expected) in [
        (cube(7.0, 0.0), octant(2, 0.0, 8.0)),
        (cube(9.0, 0.0), octant(3, 8.0, 12.0)),
        (cube(9.0, 3.0), octant(2, 8.0, 16.0)),
        (cube(99.0, 0.0), octant(0, -16.0, 16.0)),
        (cube(1.0, 0.0), octant(0, -16.0, 16.0)),
    ] {
        scene.update(0, bounds);
        assert_eq!(scene.octant_of(0), expected);
    }
}

#[test]
fn rounding_does_not_sink_a_node_that_overhangs_the_loose_box() {
    // In f64 this box is 16 wide and centred on -8, as if it fitted the loose box [-32, 0]^3.
    let (min, max) = ([-16.0; 3], [1e-30; 3]);
    let mut scene = SceneManager::new(cube(-8.0, 16.0), 3);
    scene.insert(0, Bounds { min, max });
    assert_eq!(scene.find_nodes_in(&Query::Box(cube(1e-30, 0.0))), [0]);
}

#[test]
fn the_walk_takes_own_nodes_first_and_then_x_fastest() {
    let [z, y, x] = [[-9.0, -9.0, 9.0], [-9.0, 9.0, -9.0], [9.0, -9.0, -9.0]]
        .map(|centre| Bounds::cube(centre, 1.0));
    assert_eq!(
        scene(&[z, y, x, cube(0.0, 12.0)]).walk_octree(&[]),
        [3, 2, 1, 0]
    );
}

#[test]
fn a_removed_node_is_gone() {
    let mut scene = scene(&[cube(1.0, 1.0); 3]);
    assert_eq!(scene.remove(0), Some(cube(1.0, 1.0)));
    assert_eq!(scene.remove(0), None);
    assert_eq!(scene.octant_of(0), None);
    assert_eq!(scene.walk_octree(&[]), [1, 2]);
}

#[test]
fn a_node_that_becomes_infinite_is_seen_from_everywhere() {
    let mut scene = scene(&[cube(-9.0, 1.0)]);
    let far_right = [[1.0, 0.0, 0.0, -1000.0]];
    assert_eq!(scene.walk_octree(&far_right), []);
    scene.update(0, Bounds::EVERYTHING);
    assert_eq!(scene.walk_octree(&far_right), [0]);
}

#[test]
fn a_node_outside_the_world_is_found_only_where_it_is() {
    let scene = scene(&[cube(1000.0, 1.0)]);
    assert_eq!(scene.find_nodes_in(&Query::Box(cube(1000.0, 0.0))), [0]);
    assert_eq!(scene.find_nodes_in(&Query::Box(cube(0.0, 100.0))), []);
}

#[test]
fn a_sphere_around_two_corners_does_not_take_the_octant() {
    // The node's loose box is [-2, 6]^3, whose lowest and highest corners are 42.99 from the
    // centre. The node itself is 44.55 from it.
    let scene = scene(&[Bounds::cube([0.5, 3.5, 2.0], 0.0)]);
    let centre = [32.0, -28.0, 2.0];
    let within = |radius| scene.find_nodes_in(&Query::Sphere { centre, radius });
    assert_eq!(within(44.0), []);
    assert_eq!(within(45.0), [0]);
}
