//! The reasons that `explain` gives. That it agrees with the cull is checked wherever a test culls.

use std::f32::consts::FRAC_PI_2;

use octacull::{Camera, PlaneName, Verdict, View};
use octacull_reference::frame::Object;
use octacull_reference::{self as reference, Bounds, DepthOrder, DepthRange, Lens};

use crate::poses::{cube, point, span};
use crate::support::{World, depth_of, view_of};

fn explain(view: &View, bounds: Bounds) -> Verdict {
    let world = World::tagged(&[Object {
        bounds,
        layers: 0b110,
        range: 5.0..50.0,
    }]);
    assert_eq!(view.explain(&world.tree, 0), view.explain(&world.list, 0));
    assert_eq!(
        [view.explain(&world.tree, 1), view.explain(&world.list, 1)],
        [Verdict::Absent; 2]
    );
    view.explain(&world.tree, 0)
}

#[test]
fn each_reason_is_told_with_its_figures() {
    let camera = View::from_camera(&Camera::perspective(FRAC_PI_2, 1.0, 1.0, 100.0)).unwrap();
    let ortho = View::from_camera(&Camera::orthographic(8.0, 16.0, 1.0, 100.0)).unwrap();
    let [.., lamp] = View::point_light([0.0; 3], 45.0).unwrap();
    let (at_50, a) = (point([30.0, 0.0, -40.0]), || camera.clone());
    let cases = [
        (a(), at_50, "visible"),
        (
            a(),
            cube([0.0, 0.0, -110.0], 2.0),
            "outside the far plane by 8",
        ),
        (
            ortho.clone(),
            point([7.0, 9.0, -101.0]),
            "outside the right plane by 3",
        ),
        (
            a().clipped([[0.0, 1.0, 0.0, 9.0], [-2.0, 0.0, 0.0, 50.0]])
                .unwrap(),
            at_50,
            "outside plane 1 by 5",
        ),
        (
            (a().clipped([[0.0, 1.0, 0.0, 9.0], [0.0; 4]]))
                .and_then(|room| room.shadow_casters([0.0, -1.0, 0.0], 0.0..90.0))
                .and_then(|casters| casters.clipped([[-2.0, 0.0, 0.0, 50.0]]))
                .unwrap(),
            at_50,
            "outside plane 2 by 5",
        ),
        (lamp, at_50, "50 from a light whose range is 45"),
        (
            a().with_exact_test(),
            span([105.0, -1.0, -150.0], [205.0, 1.0, -50.0]),
            "inside each plane, but outside the volume",
        ),
        (
            a().with_layers(0b1001),
            at_50,
            "on layers 0b110, and the view wants 0b1001",
        ),
        (
            a().with_draw_distance(49.0).unwrap(),
            at_50,
            "50 away, beyond the draw distance of 49",
        ),
        (
            a().with_distance_ranges().unwrap(),
            at_50,
            "50 away, outside its range of 5 to 50",
        ),
        (
            ortho.with_least_size(0.5).unwrap(),
            span([0.0, 0.0, -9.0], [3.0, 4.0, -9.0]),
            "0.3125 of the screen's height, under the least size of 0.5",
        ),
        (a().with_layers(0).without_filters(), at_50, "visible"),
    ];
    for (view, bounds, expected) in cases {
        assert_eq!(explain(&view, bounds).to_string(), expected);
    }
}

#[test]
fn planes_have_their_names_in_every_kind_of_matrix() {
    let outside = [
        (PlaneName::Left, [-30.0, 0.0, -10.0]),
        (PlaneName::Right, [30.0, 0.0, -10.0]),
        (PlaneName::Bottom, [0.0, -30.0, -10.0]),
        (PlaneName::Top, [0.0, 30.0, -10.0]),
        (PlaneName::Near, [0.0, 0.0, -0.5]),
        (PlaneName::Far, [0.0, 0.0, -200.0]),
    ];
    let (eye, forward, up) = ([0.0; 3], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]);
    let ortho = Lens::Orthographic {
        width: 9.0,
        height: 9.0,
    };
    for lens in [
        Lens::Perspective {
            fov_y: 1.0,
            aspect: 1.0,
        },
        ortho,
    ] {
        let camera = reference::Camera {
            eye,
            forward,
            up,
            lens,
            near: 1.0,
            far: 100.0,
        };
        let mut views = vec![view_of(&camera)];
        for range in [DepthRange::ZeroToOne, DepthRange::MinusOneToOne] {
            for order in [DepthOrder::Standard, DepthOrder::Reversed] {
                let view =
                    View::from_matrix_f64(camera.matrix(range, order), depth_of(range)).unwrap();
                views.push(if lens == ortho {
                    view.with_eye(eye, forward).unwrap()
                } else {
                    view
                });
            }
        }
        for (view, (expected, at)) in views
            .iter()
            .flat_map(|view| outside.map(|case| (view, case)))
        {
            let verdict = explain(view, point(at));
            assert!(
                matches!(verdict, Verdict::OutsidePlane { plane, .. } if plane == expected),
                "{verdict}"
            );
            assert_eq!((view.eye(), view.forward()), (Some(eye), Some(forward)));
        }
    }
}
