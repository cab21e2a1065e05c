//! Views and boxes made of the numbers at the ends of f32's range.

use std::array;
use std::f32::consts::{FRAC_PI_2, PI};

use fastrand::Rng;
use octacull::{Aabb, Camera, Depth, View, ViewError};
use octacull_reference::{Bounds, frame};

use crate::support::{World, pick};

const INF: f32 = f32::INFINITY;

fn size(random: &mut Rng) -> f32 {
    let ends = [0.0, 1e-45, 1e-30, 1e-10, 2e19, 1e30, f32::MAX];
    let usual = [0.25, 1.0, FRAC_PI_2.next_down(), PI.next_down(), 70.0];
    match random.bool() {
        true => pick(random, &ends),
        false => pick(random, &usual),
    }
}

fn reach(random: &mut Rng) -> f32 {
    let size = size(random);
    pick(random, &[size, size, size, size, INF])
}

fn numbers<const N: usize>(random: &mut Rng) -> [f32; N] {
    array::from_fn(|_| size(random) * pick(random, &[-1.0, 0.0, 1.0]))
}

fn any_box(random: &mut Rng) -> Bounds {
    let mut end = |_| reach(random) * pick(random, &[-1.0, 1.0]);
    let [a, b]: [[f32; 3]; 2] = array::from_fn(|_| array::from_fn(&mut end));
    let b = pick(random, &[a, b]);
    Bounds {
        min: array::from_fn(|axis| a[axis].min(b[axis])),
        max: array::from_fn(|axis| a[axis].max(b[axis])),
    }
}

/// A view that has `eye` in it.
fn view_around(random: &mut Rng, eye: [f32; 3]) -> Result<View, ViewError> {
    let (forward, up): ([f32; 3], [f32; 3]) = (numbers(random), numbers(random));
    let (a, b, far) = (size(random), size(random), reach(random));
    let camera = |lens: Camera| View::from_camera(&lens.looking_to(eye, forward, up));
    let perspective = camera(Camera::perspective(a, b, 0.0, far));
    let view = match random.u8(..5) {
        0 => perspective,
        1 => camera(Camera::orthographic(a, b, -reach(random), far)),
        2 => View::spot_light(eye, forward, a, far),
        3 => View::point_light(eye, far).map(|faces| pick(random, &faces)),
        _ => {
            let other = Camera::perspective(1.0, 1.0, size(random), reach(random));
            let other = other.looking_to(numbers::<3>(random), forward, up);
            View::stereo(&perspective?, &View::from_camera(&other)?)
        }
    }?;
    match random.bool() {
        true => view.shadow_casters(numbers::<3>(random), -INF..INF),
        false => Ok(view),
    }
}

#[test]
fn an_extreme_view_keeps_its_own_eye() {
    let (random, mut views) = (&mut Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let eye = numbers(random);
        let Ok(view) = view_around(random, eye) else {
            continue;
        };
        let view = view.with_exact_test();
        for [min, max] in [[eye; 2], [[-INF; 3], eye], [[-INF; 3], [INF; 3]]] {
            let aabb = Aabb::new(min, max);
            assert!(view.touches(&aabb), "{aabb:?} is not in {view:?}");
        }
        views += 1;
    }
    assert!(views > 5000, "{views}");
}

fn any_view(random: &mut Rng) -> Result<View, ViewError> {
    let eye = numbers(random);
    let mut view = match random.u8(..4) {
        0 => View::from_matrix(numbers(random), Depth::MinusOneToOne)?,
        1 => View::from_planes([numbers::<4>(random), numbers(random)])?,
        _ => view_around(random, eye)?,
    };
    for _ in 0..random.u8(..4) {
        view = match random.u8(..8) {
            0 => view.with_draw_distance(reach(random))?,
            1 => view.with_least_size(size(random))?,
            2 => view.with_distance_ranges()?,
            3 => view.with_front_to_back()?,
            4 => view.shadow_casters(numbers::<3>(random), size(random)..reach(random))?,
            5 => view.with_eye(eye, numbers::<3>(random))?,
            6 => view.with_exact_test(),
            _ => view.with_bounds(),
        };
    }
    Ok(view)
}

#[test]
fn every_route_agrees_at_the_extremes() {
    let random = &mut Rng::with_seed(1);
    let boxes = Vec::from_iter((0..600).map(|_| any_box(random)));
    let world = World::tagged(&frame::with_random_tags(&boxes, 20.0, 1));
    let views = (0..600).filter_map(|_| any_view(random).ok());
    let partial = views.filter(|view| (1..boxes.len()).contains(&world.cull(view).len()));
    assert!(partial.count() > 100);
}

#[test]
fn planes_at_the_ends_of_f64s_range_stay_finite() {
    let random = &mut Rng::with_seed(1);
    let sizes = [0.0, 5e-324, 1e-300, 1e-30, 1.0, 1e30, 1e300, f64::MAX];
    for _ in 0..20_000 {
        let mut number = |_| pick(random, &sizes) * pick(random, &[-1.0, 1.0]);
        let planes: [[f64; 4]; 3] = array::from_fn(|_| array::from_fn(&mut number));
        let view = View::from_planes(planes).unwrap();
        let casters = view.shadow_casters([1.0, -2.0, 0.5], -INF..INF).unwrap();
        for view in [view, casters] {
            let again = View::from_planes(view.planes().iter().copied());
            assert!(again.is_ok(), "{planes:?} gave {view:?}");
            if planes.iter().all(|plane| plane[3] >= 0.0) {
                let origin = Aabb::new([0.0; 3], [0.0; 3]);
                assert!(view.touches(&origin), "{planes:?} gave {view:?}");
            }
        }
    }
}
