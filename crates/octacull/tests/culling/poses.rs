//! Tries a small case in every pose that f32 can hold exactly, alone and among a crowd.

use std::array;
use std::f32::consts::FRAC_PI_2;

use octacull::{Camera, Depth, View};
use octacull_reference::{Bounds, scenes};

use crate::support::cull;

/// A turn or mirroring that maps axes onto axes, then a shift.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose {
    axes: [usize; 3],
    signs: [f32; 3],
    shift: [f32; 3],
}

impl Pose {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let axes = [
            [0, 1, 2],
            [1, 2, 0],
            [2, 0, 1],
            [0, 2, 1],
            [2, 1, 0],
            [1, 0, 2],
        ];
        (0..48).map(move |n| Self {
            axes: axes[n / 8],
            signs: [1, 2, 4].map(|bit| if n & bit == 0 { 1.0 } else { -1.0 }),
            shift: [[0.0; 3], [5.0, 5.0, 0.0], [-64.0, 3.0, 17.0]][n % 3],
        })
    }

    pub(crate) fn turn(self, v: [f32; 3]) -> [f32; 3] {
        array::from_fn(|axis| v[self.axes[axis]] * self.signs[axis])
    }

    pub(crate) fn point(self, v: [f32; 3]) -> [f32; 3] {
        array::from_fn(|axis| self.turn(v)[axis] + self.shift[axis])
    }

    fn place(self, bounds: Bounds) -> Bounds {
        let [a, b] = [bounds.min, bounds.max].map(|corner| self.turn(corner));
        Bounds {
            min: array::from_fn(|axis| a[axis].min(b[axis]) + self.shift[axis]),
            max: array::from_fn(|axis| a[axis].max(b[axis]) + self.shift[axis]),
        }
    }

    pub(crate) fn camera(self, camera: Camera) -> View {
        let (forward, up) = (self.turn([0.0, 0.0, -1.0]), self.turn([0.0, 1.0, 0.0]));
        View::from_camera(&camera.looking_to(self.shift, forward, up)).unwrap()
    }

    /// In f64, where the shift rounds nothing.
    pub(crate) fn matrix(self, rows: [[f32; 4]; 4], depth: Depth) -> View {
        let rows = rows.map(|[x, y, z, w]| {
            let normal = self.turn([x, y, z]).map(f64::from);
            let moved: f64 = (0..3)
                .map(|axis| normal[axis] * f64::from(self.shift[axis]))
                .sum();
            [normal[0], normal[1], normal[2], f64::from(w) - moved]
        });
        View::from_matrix_f64(array::from_fn(|at| rows[at % 4][at / 4]), depth).unwrap()
    }
}

#[track_caller]
pub(crate) fn check(view: impl Fn(Pose) -> View, visible: &[Bounds], culled: &[Bounds]) {
    let crowd = scenes::flat(300, 1).boxes;
    let count = (visible.len() + culled.len()) as u32;
    for pose in Pose::all() {
        for crowd in [&[][..], &crowd] {
            let boxes: Vec<_> = [visible, culled, crowd]
                .concat()
                .into_iter()
                .map(|b| pose.place(b))
                .collect();
            let kept = cull(&boxes, &view(pose))
                .into_iter()
                .filter(|&id| id < count);
            assert_eq!(
                Vec::from_iter(kept),
                Vec::from_iter(0..visible.len() as u32),
                "{pose:?}"
            );
        }
    }
}

/// Looks down -Z with 90 degrees both ways, from 1 to 100.
pub(crate) fn camera_a(pose: Pose) -> View {
    pose.camera(Camera::perspective(FRAC_PI_2, 1.0, 1.0, 100.0))
}

pub(crate) fn cube(centre: [f32; 3], half_size: f32) -> Bounds {
    Bounds::cube(centre, half_size)
}

pub(crate) fn point(at: [f32; 3]) -> Bounds {
    cube(at, 0.0)
}

pub(crate) fn span(min: [f32; 3], max: [f32; 3]) -> Bounds {
    Bounds { min, max }
}
