//! The ray caster, against answers worked out by hand and against its own shortcuts.

use octacull_reference::raycast::{Picture, Rays, Triangle};
use octacull_reference::{Bounds, Camera, Lens, scenes};

const CAMERA: Camera = Camera {
    eye: [0.0; 3],
    forward: [0.0, 0.0, -1.0],
    up: [0.0, 1.0, 0.0],
    lens: Lens::Orthographic {
        width: 4.0,
        height: 4.0,
    },
    near: 1.0,
    far: 100.0,
};

#[test]
fn a_box_in_the_top_right_is_hit_on_its_front() {
    let solid = Bounds::cube([1.0, 1.0, -10.0], 1.0);
    let picture = Picture::new(&CAMERA, [2, 2], &Triangle::sides_of(&solid));
    let none = f64::INFINITY;
    assert_eq!(picture.depths(), [none, 9.0, none, none]);
    assert!(picture.shows_box(&solid));
    assert!(!picture.shows_box(&Bounds::cube([1.0, 1.0, -20.0], 0.5)));
    assert!(picture.shows_box(&Bounds::cube([-1.0, 1.0, -20.0], 0.5)));

    // Between the rays, but in a pixel that sees past it.
    let speck = Bounds::cube([-0.5, 0.5, -20.0], 0.1);
    assert!(!picture.shows_box(&speck) && picture.shows_rectangle(&speck));
}

#[test]
fn backs_and_what_is_before_the_near_plane_are_not_hit() {
    let mut sides = Triangle::sides_of(&Bounds::cube([0.0, 0.0, -3.5], 3.0));
    assert_eq!(
        Picture::new(&CAMERA, [1, 1], &sides).depths(),
        [f64::INFINITY]
    );
    for side in &mut sides {
        side.is_two_sided = true;
    }
    assert_eq!(Picture::new(&CAMERA, [1, 1], &sides).depths(), [6.5]);
}

#[test]
fn a_picture_is_what_every_ray_against_everything_gives() {
    let streets = scenes::streets(4, 1);
    let walls = Vec::from_iter(streets.buildings.iter().flat_map(Triangle::sides_of));
    let size @ [width, height] = [48, 27];
    for camera in &streets.cameras[..4] {
        let (picture, rays) = (Picture::new(camera, size, &walls), Rays::new(camera, size));
        let mut shown_walls = vec![false; walls.len()];
        let mut shown_props = vec![false; streets.props.len()];
        for pixel in 0..width * height {
            let ray = rays.through((pixel % width) as f64, (pixel / width) as f64);
            let hits = walls.iter().filter_map(|wall| ray.hit(wall));
            let depth = hits.fold(f64::INFINITY, f64::min);
            assert_eq!(picture.depths()[pixel], depth);
            for (is_shown, wall) in shown_walls.iter_mut().zip(&walls) {
                *is_shown |= ray.hit(wall) == Some(depth);
            }
            for (is_shown, prop) in shown_props.iter_mut().zip(&streets.props) {
                *is_shown |= ray.enter(prop).is_some_and(|at| at <= depth);
            }
        }
        assert!(shown_walls.contains(&true) && shown_props.contains(&true));
        assert_eq!(picture.shows_triangles(&walls), shown_walls);
        let by_picture = streets.props.iter().map(|prop| picture.shows_box(prop));
        assert_eq!(Vec::from_iter(by_picture), shown_props);
    }
}
