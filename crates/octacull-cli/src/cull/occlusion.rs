//! The buffer of `--occlusion`, and what it did.

use anyhow::Result;
use octacull::{OcclusionBuffer, SimdLevel, View};
use serde::Serialize;

use crate::args::{CullArgs, MatrixArgs};

/// The key that `--occlusion` adds to the JSON output.
#[derive(Serialize)]
pub(super) struct Report {
    width: u32,
    height: u32,
    /// The boxes or faces that would have been visible without it.
    hidden: usize,
}

impl Report {
    pub(super) fn new(buffer: &OcclusionBuffer, hidden: usize) -> Self {
        Self {
            width: buffer.width(),
            height: buffer.height(),
            hidden,
        }
    }

    /// The summary's line.
    pub(super) fn line(&self, objects: &str) -> String {
        let Self {
            width,
            height,
            hidden,
        } = self;
        format!("occluded {hidden} {objects}, in a buffer of {width}x{height}")
    }
}

/// A buffer that is begun, if one was asked for.
pub(super) fn buffer(
    args: &CullArgs,
    view: &View,
    simd: SimdLevel,
) -> Result<Option<OcclusionBuffer>> {
    let Some([width, height]) = args.occlusion else {
        return Ok(None);
    };
    let mut buffer = OcclusionBuffer::new(width, height)?.with_simd_level(simd)?;
    match &args.matrix {
        Some(given) if view.eye().is_none() => buffer.begin(&with_direction(view, given)?)?,
        _ => buffer.begin(view)?,
    }
    Ok(Some(buffer))
}

/// An orthographic view, seen from where its depth is zero. That is no eye to look up in a PVS.
fn with_direction(view: &View, given: &MatrixArgs) -> Result<View> {
    let [x, y, z, offset] = [2, 6, 10, 14].map(|at| given.matrix[at]);
    let length = x.hypot(y).hypot(z);
    let axis = [x, y, z].map(|part| part / length);
    let sign = if given.reversed_depth { -1.0 } else { 1.0 };
    let [eye, forward] = [-offset / length, sign].map(|by| axis.map(|part| (part * by) as f32));
    Ok(view.clone().with_eye(eye, forward)?)
}
