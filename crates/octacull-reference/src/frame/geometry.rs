//! Volumes that are not judged plane by plane.

use std::f64::consts::FRAC_PI_8;

use glam::{DMat3, DVec3, DVec4};

use super::bracket;
use crate::bounds::{Region, widen};
use crate::oracle::Verdict;
use crate::plane::{distance, normal};
use crate::{Bounds, Plane};

/// Beyond this, rounding alone can steer a ray that runs along a plane through it.
const LONGEST_RAY: f64 = 1e9;

/// Whether a finite box and a convex volume share a point. It is borderline if moving the planes by
/// `margin` changes that.
///
/// If they do, the shared part has a corner, where three planes or faces meet. All threes are tried.
#[must_use]
pub fn overlaps(bounds: &Bounds, planes: &[Plane], margin: f64) -> Verdict {
    let Region { min, max } = Region::from(*bounds);
    let faces = (0..3).flat_map(|axis| {
        let way = DVec3::AXES[axis];
        [way.extend(-min[axis]), (-way).extend(max[axis])]
    });
    bracket(margin, |margin| {
        let moved = planes
            .iter()
            .map(|plane| DVec4::from(*plane) / normal(plane).length() + DVec4::W * margin);
        let all: Vec<DVec4> = moved.chain(faces.clone()).collect();
        let meet_inside = |[a, b, c]: [DVec4; 3]| {
            let normals = DMat3::from_cols(a.truncate(), b.truncate(), c.truncate()).transpose();
            normals.determinant().abs() > 1e-9 && {
                let corner = (normals.inverse() * -DVec3::new(a.w, b.w, c.w)).extend(1.0);
                all.iter()
                    .all(|plane| plane.dot(corner) >= -1e-3 * margin.abs())
            }
        };
        (0..all.len())
            .any(|i| (0..i).any(|j| (0..j).any(|k| meet_inside([all[i], all[j], all[k]]))))
    })
}

/// Whether light that goes on from a point, in the direction `light`, falls anywhere in a volume. It
/// is borderline if moving the planes, whose normals must be unit, by `margin` changes that.
#[must_use]
pub fn casts_shadow(point: [f32; 3], light: [f32; 3], receivers: &[Plane], margin: f64) -> Verdict {
    bracket(margin, |margin| {
        let (mut enters, mut leaves) = (0.0, LONGEST_RAY);
        for plane in receivers {
            let height = distance(plane, widen(point)) + margin;
            let rise = normal(plane).dot(widen(light));
            if rise > 0.0 {
                enters = f64::max(enters, -height / rise);
            } else if rise < 0.0 {
                leaves = f64::min(leaves, -height / rise);
            } else if height < 0.0 {
                return false;
            }
        }
        enters <= leaves
    })
}

/// The least and the greatest depth of a box's corners, from `eye` along `forward`.
#[must_use]
pub fn depths(bounds: &Bounds, eye: [f32; 3], forward: [f32; 3]) -> [f64; 2] {
    let forward = widen(forward).normalize();
    let plane = forward.extend(-forward.dot(widen(eye))).to_array();
    [-forward, forward].map(|way| distance(&plane, Region::from(*bounds).corner_towards(way)))
}

/// A spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// The cone's tip.
    pub position: [f32; 3],
    /// Its axis.
    pub direction: [f32; 3],
    /// From the axis to its side, in radians.
    pub half_angle: f32,
    /// How far the light reaches.
    pub range: f32,
}

impl Spot {
    /// A lit point is visible. One that an eight-sided pyramid around the cone might hold, or that is
    /// within `margin` of such a point, is borderline.
    #[must_use]
    pub fn lights(&self, point: [f32; 3], margin: f64) -> Verdict {
        let ray = widen(point) - widen(self.position);
        let along = ray.dot(widen(self.direction).normalize());
        let across = ray.reject_from(widen(self.direction)).length();
        let slope = f64::from(self.half_angle).tan();
        bracket(margin, |margin| {
            let (margin, slope) = if margin > 0.0 {
                (margin, slope / FRAC_PI_8.cos())
            } else {
                (0.0, slope)
            };
            ray.length() <= f64::from(self.range) + margin
                && across - margin <= (along + margin) * slope
        })
    }
}
