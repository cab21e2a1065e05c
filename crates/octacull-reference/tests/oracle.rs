//! The oracle against values worked by hand.

use octacull_reference::oracle::{Mismatch, Verdict, check, judge, visible};
use octacull_reference::{Bounds, Plane};

const INF: f32 = f32::INFINITY;

/// At the origin, looking down -Z through 90 degrees, from depth 1 to 100.
const FRUSTUM: [Plane; 6] = [
    [1.0, 0.0, -1.0, 0.0],
    [-1.0, 0.0, -1.0, 0.0],
    [0.0, 1.0, -1.0, 0.0],
    [0.0, -1.0, -1.0, 0.0],
    [0.0, 0.0, -1.0, -1.0],
    [0.0, 0.0, 1.0, 100.0],
];

fn verdict(min: [f32; 3], max: [f32; 3]) -> Verdict {
    judge(&Bounds { min, max }, &FRUSTUM)
}

#[test]
fn touching_is_visible() {
    for point in [[5.0, 0.0, -5.0], [0.0, 0.0, -1.0], [100.0, 100.0, -100.0]] {
        assert_eq!(verdict(point, point), Verdict::Visible);
    }
    let beside = [5.001, 0.0, -5.0];
    assert_eq!(verdict(beside, beside), Verdict::Hidden);
}

#[test]
fn a_box_needs_no_corner_in_view() {
    let beam = verdict([-200.0, -1.0, -11.0], [200.0, 1.0, -10.0]);
    assert_eq!(beam, Verdict::Visible);
    assert_eq!(verdict([-1000.0; 3], [1000.0; 3]), Verdict::Visible);
}

#[test]
fn the_tolerance_is_32_roundings_at_any_scale() {
    // Against x <= 1 the terms add up to just over 2, so the band is 2^-18 wide: 32 ulps.
    for scale in [1e-20, 1.0, 1e20] {
        let past = |ulps: f32| {
            let point = Bounds::cube([1.0 + ulps * f32::EPSILON, 1e30, 0.0], 0.0);
            judge(&point, &[[-scale, 0.0, 0.0, scale]])
        };
        assert_eq!(past(0.0), Verdict::Visible);
        assert_eq!(past(1.0), Verdict::Borderline);
        assert_eq!(past(32.0), Verdict::Borderline);
        assert_eq!(past(33.0), Verdict::Hidden);
    }
}

#[test]
fn a_far_end_does_not_loosen_the_near_one() {
    for end in [1e30, INF] {
        let needle = |start| verdict([start, 0.0, -5.0], [end, 0.0, -5.0]);
        assert_eq!(needle(5.0), Verdict::Visible);
        assert_eq!(needle(5.001), Verdict::Hidden);
    }
}

#[test]
fn infinite_boxes_are_judged_by_their_finite_sides() {
    assert_eq!(judge(&Bounds::EVERYTHING, &FRUSTUM), Verdict::Visible);
    let floor = verdict([-INF, -2.0, -INF], [INF, -1.0, INF]);
    assert_eq!(floor, Verdict::Visible);
    let wall_behind = verdict([-INF, -INF, 1.0], [INF, INF, 2.0]);
    assert_eq!(wall_behind, Verdict::Hidden);
}

#[test]
fn no_planes_hide_nothing() {
    assert_eq!(judge(&Bounds::cube([0.0; 3], 1.0), &[]), Verdict::Visible);
}

#[test]
fn check_names_each_kind_of_mistake() {
    let [seen, borderline, hidden] =
        [0.0, 5_f32.next_up(), 6.0].map(|x| Bounds::cube([x, 0.0, -5.0], 0.0));
    let boxes = [seen, borderline, hidden];
    let check = |ids: &[u32]| check(&boxes, &FRUSTUM, ids);

    assert_eq!(visible(&boxes, &FRUSTUM), [0]);
    assert_eq!(check(&[0]), Ok(()));
    assert_eq!(check(&[1, 0]), Ok(()));
    assert_eq!(check(&[0, 0]), Err(Mismatch::Repeated(0)));
    assert_eq!(check(&[0, 3]), Err(Mismatch::Unknown(3)));
    assert!(matches!(check(&[1]), Err(Mismatch::Dropped { id: 0, .. })));
    assert_eq!(
        check(&[0, 2]).unwrap_err().to_string(),
        "box 2 is hidden but was kept: Bounds { min: [6.0, 0.0, -5.0], max: [6.0, 0.0, -5.0] } \
         is outside the plane [-1.0, 0.0, -1.0, 0.0]"
    );
}
