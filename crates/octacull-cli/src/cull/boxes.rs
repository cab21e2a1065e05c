//! Culling a CSV's boxes.

use anyhow::{Context, Result};
use octacull::{Culler, Octree, SimdLevel, View};
use rayon::ThreadPoolBuilder;

use super::Outcome;

pub(super) fn cull(
    tree: &Octree,
    view: &View,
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
    visible.sort_unstable();
    Ok(Outcome {
        total: tree.len(),
        simd: culler.simd_level().name(),
        visible,
        level: None,
    })
}
