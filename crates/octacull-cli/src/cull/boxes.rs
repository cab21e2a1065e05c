//! Culling a CSV's boxes.

use anyhow::{Context, Result};
use octacull::{Culler, Occluder, OcclusionBuffer, SimdLevel, View};
use rayon::ThreadPoolBuilder;

use super::Outcome;
use super::occlusion::Report;
use crate::scene::Boxes;

pub(super) fn cull(
    Boxes { tree, is_solid }: &Boxes,
    view: &View,
    buffer: Option<OcclusionBuffer>,
    simd: SimdLevel,
    threads: Option<u16>,
) -> Result<Outcome> {
    let mut culler = Culler::with_simd_level(simd)?;
    let mut visible = match threads {
        None => culler.cull(tree, view).to_vec(),
        Some(threads) => {
            let pool = ThreadPoolBuilder::new().num_threads(threads.into()).build();
            let pool = pool.with_context(|| format!("cannot start {threads} threads"))?;
            pool.install(|| culler.par_cull(tree, view).to_vec())
        }
    };
    let occlusion = buffer.map(|mut buffer| {
        let solid = |id: u32| {
            tree.get(id)
                .filter(|_| is_solid.get(id as usize) == Some(&true))
        };
        let in_view = visible.len();
        let occluder = |id| solid(id).map(Occluder::solid);
        visible = culler
            .cull_occluding(tree, view, &mut buffer, occluder)
            .to_vec();
        Report::new(&buffer, in_view - visible.len())
    });
    visible.sort_unstable();
    Ok(Outcome {
        total: tree.len(),
        simd: culler.simd_level().name(),
        visible,
        occlusion,
        level: None,
    })
}
