//! Bad queries.

use linear_octree::{Aabb, Query, QueryError, Ray};

const NAN: f32 = f32::NAN;
const INFINITY: f32 = f32::INFINITY;

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, QueryError>, message: &str) {
    assert_eq!(result.unwrap_err().to_string(), message);
}

#[test]
fn a_point_or_direction_that_is_not_finite_is_named() {
    let good = [1.0; 3];
    for (value, fault) in [
        (NAN, "has a NaN"),
        (INFINITY, "must be finite"),
        (-INFINITY, "must be finite"),
    ] {
        for axis in 0..3 {
            let mut bad = good;
            bad[axis] = value;
            let message = |parameter| format!("the query's {parameter} {fault}");
            assert_refused(Query::point(bad), &message("point"));
            assert_refused(Query::sphere(bad, 1.0), &message("centre"));
            assert_refused(Ray::new(bad, good), &message("origin"));
            assert_refused(Ray::new(good, bad), &message("direction"));
            assert_refused(Ray::segment(bad, good), &message("start"));
            assert_refused(Ray::segment(good, bad), &message("end"));
        }
    }
}

#[test]
fn a_radius_or_length_is_zero_or_more() {
    let ray = Ray::new([0.0; 3], [1.0; 3]).unwrap();
    for (value, fault) in [
        (NAN, "has a NaN"),
        (-1e-45, "must not be negative"),
        (-INFINITY, "must not be negative"),
    ] {
        assert_refused(
            Query::sphere([0.0; 3], value),
            &format!("the query's radius {fault}"),
        );
        assert_refused(ray.up_to(value), &format!("the query's length {fault}"));
    }
    assert_eq!(ray.up_to(-0.0).unwrap().length().to_bits(), 0);
    assert_eq!(Query::sphere([0.0; 3], -0.0), Query::sphere([0.0; 3], 0.0));
}

#[test]
fn a_box_with_a_nan_or_inside_out_is_refused() {
    for axis in 0..3 {
        let with = |value| {
            let mut corner = [0.0; 3];
            corner[axis] = value;
            corner
        };
        for aabb in [
            Aabb::new(with(NAN), [1.0; 3]),
            Aabb::new([-1.0; 3], with(NAN)),
        ] {
            assert_refused(Query::aabb(aabb), "the query's box has a NaN");
        }
        let inverted = Aabb::new(with(1e-45), [0.0; 3]);
        assert_refused(
            Query::aabb(inverted),
            "the query's box has its min above its max",
        );
    }
}

#[test]
fn a_ray_needs_a_direction_however_short() {
    assert_refused(
        Ray::new([1.0; 3], [0.0, -0.0, 0.0]),
        "the ray's direction is zero",
    );
    for size in [1e-45, f32::MAX] {
        let ray = Ray::new([1.0; 3], [0.0, -size, 0.0]).unwrap();
        assert_eq!(ray.direction(), [0.0, -1.0, 0.0]);
    }
}
