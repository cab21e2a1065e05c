//! Every pixel's ray against everything.

use std::ops::Range;

use glam::{DVec2, DVec3};

use super::ray::{Outline, Ray, Rays, Triangle};
use crate::oracle::{self, Verdict};
use crate::{Bounds, Camera, Plane};

/// A surface within this share of the distance behind the first hit is taken to lie in the same plane.
const COPLANAR: f64 = 1e-9;

/// How far each pixel's ray gets before it hits something opaque.
#[derive(Clone, Debug)]
pub struct Picture {
    rays: Rays,
    planes: Vec<Plane>,
    depths: Vec<f64>,
}

impl Picture {
    /// Casts a ray for each pixel of a screen of this width and height.
    #[must_use]
    pub fn new(camera: &Camera, size: [usize; 2], opaque: &[Triangle]) -> Self {
        let rays = Rays::new(camera, size);
        let mut depths = vec![f64::INFINITY; size[0] * size[1]];
        cast(&rays, opaque, &mut |pixel, ray, candidates| {
            let depth = &mut depths[pixel];
            for candidate in candidates {
                if candidate.outline.distance > *depth {
                    break;
                }
                *depth = depth.min(ray.hit(candidate.triangle).unwrap_or(f64::INFINITY));
            }
        });
        Self {
            rays,
            planes: camera.planes(),
            depths,
        }
    }

    /// Row by row from the top. Infinite where nothing is hit.
    #[must_use]
    pub fn depths(&self) -> &[f64] {
        &self.depths
    }

    /// Whether some ray reaches the box.
    #[must_use]
    pub fn shows_box(&self, bounds: &Bounds) -> bool {
        if oracle::judge(bounds, &self.planes) == Verdict::Hidden {
            return false;
        }
        let outline = self.rays.outline_of_box(bounds);
        self.any_pixel(outline.low.ceil(), outline.high.floor(), |[x, y], depth| {
            let entry = || self.rays.through(x as f64, y as f64).enter(bounds);
            outline.distance <= depth && entry().is_some_and(|distance| distance <= depth)
        })
    }

    /// The ideal of a depth buffer: whether some pixel that the box's rectangle touches sees as far as
    /// the box's nearest corner.
    #[must_use]
    pub fn shows_rectangle(&self, bounds: &Bounds) -> bool {
        let outline = self.rays.outline_of_box(bounds);
        let (first, last) = (outline.low.round(), outline.high.round());
        self.any_pixel(first, last, |_, depth| outline.distance <= depth)
    }

    /// For each triangle, whether some ray reaches it. They need not be among the opaque ones.
    #[must_use]
    pub fn shows_triangles(&self, triangles: &[Triangle]) -> Vec<bool> {
        let mut is_shown = vec![false; triangles.len()];
        cast(&self.rays, triangles, &mut |pixel, ray, candidates| {
            let depth = self.reach(pixel);
            for candidate in candidates {
                if candidate.outline.distance > depth {
                    break;
                }
                let is_shown = &mut is_shown[candidate.index];
                *is_shown = *is_shown || ray.hit(candidate.triangle).is_some_and(|at| at <= depth);
            }
        });
        is_shown
    }

    fn reach(&self, pixel: usize) -> f64 {
        self.depths[pixel] + self.depths[pixel].abs() * COPLANAR
    }

    fn any_pixel(&self, first: DVec2, last: DVec2, test: impl Fn([usize; 2], f64) -> bool) -> bool {
        let size = self.rays.size;
        let [columns, mut rows] =
            [0, 1].map(|axis| first[axis] as usize..((last[axis] + 1.0) as usize).min(size[axis]));
        rows.any(|y| (columns.clone()).any(|x| test([x, y], self.reach(y * size[0] + x))))
    }
}

struct Candidate<'a> {
    index: usize,
    triangle: &'a Triangle,
    outline: Outline,
}

type Visit<'a> = &'a mut dyn FnMut(usize, &Ray, &[&Candidate<'_>]);

/// Gives `visit` each pixel's ray, with the triangles that it may hit, by their least distance.
fn cast(rays: &Rays, triangles: &[Triangle], visit: Visit<'_>) {
    let is_ahead = |&corner: &[f64; 3]| rays.is_past_near(corner.into());
    let mut candidates: Vec<_> = (triangles.iter().enumerate())
        .filter(|(_, triangle)| triangle.corners.iter().any(is_ahead))
        .map(|(index, triangle)| Candidate {
            index,
            triangle,
            outline: rays.outline(triangle.corners.map(DVec3::from)),
        })
        .collect();
    candidates.sort_by(|a, b| a.outline.distance.total_cmp(&b.outline.distance));
    let screen = rays.size.map(|side| 0..side);
    narrow(rays, screen, &Vec::from_iter(&candidates), visit);
}

/// Halves the screen over and over, leaving out the triangles that miss each part.
fn narrow(rays: &Rays, part: [Range<usize>; 2], candidates: &[&Candidate<'_>], visit: Visit<'_>) {
    const FEW_PIXELS: usize = 100;

    let [xs, ys] = (part.clone()).map(|range| [range.start, range.end].map(|at| at as f64 - 0.5));
    let corners = [0, 1, 2, 3].map(|corner| rays.through(xs[corner % 2], ys[corner / 2]));
    let may_hit = |candidate: &&Candidate<'_>| {
        let Outline { low, high, .. } = candidate.outline;
        if low.x > xs[1] || high.x < xs[0] || low.y > ys[1] || high.y < ys[0] {
            return false;
        }
        // An edge that the four corners pass on one side, every ray between them does.
        let sides = corners.map(|ray| ray.sides(candidate.triangle));
        let may_be_front = sides.into_iter().fold(DVec3::MAX, DVec3::min).max_element() <= 0.0;
        let may_be_back = sides.into_iter().fold(DVec3::MIN, DVec3::max).min_element() >= 0.0;
        may_be_front || may_be_back && candidate.triangle.is_two_sided
    };
    let candidates = Vec::from_iter(candidates.iter().copied().filter(may_hit));
    if candidates.is_empty() {
        return;
    }
    if part[0].len() * part[1].len() <= FEW_PIXELS {
        for y in part[1].clone() {
            for x in part[0].clone() {
                let ray = rays.through(x as f64, y as f64);
                visit(y * rays.size[0] + x, &ray, &candidates);
            }
        }
        return;
    }
    let axis = usize::from(part[1].len() > part[0].len());
    let Range { start, end } = part[axis];
    for half in [start..start.midpoint(end), start.midpoint(end)..end] {
        let mut part = part.clone();
        part[axis] = half;
        narrow(rays, part, &candidates, visit);
    }
}
