//! Culling a map, and what each stage did.

use anyhow::{Result, ensure};
use octacull::{OcclusionBuffer, SimdLevel, View};
use octacull_scene::{Eye, Level, LevelCuller, LevelDraws, Stage};
use serde::Serialize;

use super::{Outcome, labelled, occlusion, share};
use crate::args::{BackFaces, LevelArgs};

/// The keys that a map adds to the JSON output.
#[derive(Serialize)]
pub(super) struct Report {
    cluster: Option<u32>,
    removed: Removed,
    total_triangles: usize,
    triangles: usize,
    draws: usize,
    buffers: usize,
    /// Whose PVS was used, or why none was.
    #[serde(skip)]
    pvs: String,
}

#[derive(Serialize)]
struct Removed {
    frustum: Tally,
    pvs: Tally,
    back_faces: Tally,
    #[serde(skip_serializing_if = "Option::is_none")]
    occlusion: Option<Tally>,
}

#[derive(Serialize)]
struct Tally {
    faces: usize,
    triangles: usize,
}

pub(super) fn cull(
    level: &Level,
    view: &View,
    mut buffer: Option<OcclusionBuffer>,
    simd: SimdLevel,
    args: &LevelArgs,
) -> Result<Outcome> {
    let drops_back_faces = args.back_faces == BackFaces::Drop;
    ensure!(
        view.eye().is_some() || !drops_back_faces,
        "--back-faces drop needs an eye, and an orthographic matrix has none"
    );
    let eye = view.eye().map_or(Eye::NOWHERE, Eye::at);
    let eye = eye.use_pvs(!args.no_pvs).drop_back_faces(drops_back_faces);
    let mut culler = LevelCuller::with_simd_level(simd)?;
    let seen = match &mut buffer {
        Some(buffer) => culler.cull_occluding(level, view, eye, buffer),
        None => culler.cull(level, view, eye),
    };
    let hidden = seen.removed_by(Stage::Occlusion).faces;

    let mut visible = seen.faces().to_vec();
    visible.sort_unstable();
    // Models may share faces.
    visible.dedup();
    let pvs = match seen.cluster() {
        Some(cluster) => format!("that of cluster {cluster}"),
        None if args.no_pvs => "off".to_owned(),
        None if level.map().vis().is_none() => "none: the map has no vis data".to_owned(),
        None if view.eye().is_none() => "none: an orthographic matrix has no eye".to_owned(),
        None => "none: the eye is in a wall or outside the map".to_owned(),
    };
    Ok(Outcome {
        total: level.total().faces,
        simd: simd.name(),
        visible,
        level: Some(Report::new(level, &seen, pvs, buffer.is_some())),
        occlusion: buffer.map(|buffer| occlusion::Report::new(&buffer, hidden)),
    })
}

impl Report {
    fn new(level: &Level, seen: &LevelDraws<'_>, pvs: String, occludes: bool) -> Self {
        let removed_by = |stage| Tally {
            faces: seen.removed_by(stage).faces,
            triangles: seen.removed_by(stage).triangles,
        };
        Self {
            cluster: seen.cluster(),
            removed: Removed {
                frustum: removed_by(Stage::Frustum),
                pvs: removed_by(Stage::Pvs),
                back_faces: removed_by(Stage::BackFaces),
                occlusion: occludes.then(|| removed_by(Stage::Occlusion)),
            },
            total_triangles: level.total().triangles,
            triangles: seen.draws().triangle_count(),
            draws: seen.draws().records().len(),
            buffers: seen.draws().buffers().len(),
            pvs,
        }
    }

    /// The summary's lines on the PVS and on what was removed.
    pub(super) fn stages(&self) -> impl Iterator<Item = String> {
        let stages = [
            (&self.removed.frustum, "outside the frustum"),
            (&self.removed.pvs, "not in the PVS"),
            (&self.removed.back_faces, "seen from behind"),
        ];
        let hidden = self
            .removed
            .occlusion
            .iter()
            .map(|it| (it, "behind opaque faces"));
        let lines = stages
            .into_iter()
            .chain(hidden)
            .map(|(Tally { faces, triangles }, why)| {
                format!("{faces:>5} faces {triangles:>7} triangles  {why}")
            });
        labelled("pvs", [self.pvs.clone()]).chain(labelled("removed", lines))
    }

    /// The summary's line on what is left to draw.
    pub(super) fn draws(&self) -> String {
        let Self { draws, buffers, .. } = self;
        let triangles = share(self.triangles, self.total_triangles, "triangles");
        format!("draws    {draws} in {buffers} buffers, with {triangles}")
    }
}
