//! `octacull cull`: one scene, one view.

use std::slice;

use anyhow::{Context, Result};
use octacull::{Culler, Octree, SimdLevel, View};
use rayon::ThreadPoolBuilder;
use serde::Serialize;

use crate::args::CullArgs;
use crate::camera::Viewpoint;
use crate::input::Input;
use crate::scene::{Kind, Scene};
use crate::terminal;

/// How many of the visible ids the summary shows.
const SHOWN_IDS: usize = 12;

/// The JSON output. Scripts depend on its keys, so they can be added to but never changed.
#[derive(Serialize)]
struct Outcome {
    total: usize,
    simd: &'static str,
    visible: Vec<u32>,
}

pub(crate) fn run(args: &CullArgs) -> Result<()> {
    let mut culler = Culler::with_simd_level(args.simd.unwrap_or_else(SimdLevel::best))?;
    let input = Input::open(&args.input, args.map.as_deref())?;
    let scene = Scene::load(&input)?;
    let viewpoint = Viewpoint::new(args, &scene)?;
    if let Input::Maps(maps) = &input {
        for error in maps.skipped() {
            terminal::print_error(format_args!("warning: {error}"));
        }
    }

    let mut visible = cull(&mut culler, &scene.tree, &viewpoint.view, args.threads)?;
    visible.sort_unstable();
    let outcome = Outcome {
        total: scene.tree.len(),
        simd: culler.simd_level().name(),
        visible,
    };
    if args.json {
        terminal::print_json(&outcome)
    } else {
        terminal::print_lines(summary(&scene, &viewpoint, &outcome))
    }
}

fn cull(culler: &mut Culler, tree: &Octree, view: &View, threads: Option<u16>) -> Result<Vec<u32>> {
    let Some(threads) = threads else {
        return Ok(culler.cull(tree, view).to_vec());
    };
    let pool = ThreadPoolBuilder::new().num_threads(threads.into()).build();
    let pool = pool.with_context(|| format!("cannot start {threads} threads"))?;
    Ok(pool.install(|| culler.par_cull_views(tree, slice::from_ref(view))[0].to_vec()))
}

fn summary(scene: &Scene, viewpoint: &Viewpoint, outcome: &Outcome) -> Vec<String> {
    let Outcome {
        total,
        simd,
        visible,
    } = outcome;
    let objects = match scene.kind {
        Kind::Boxes => "boxes",
        Kind::Map { .. } => "drawn world faces",
    };
    let percent = 100.0 * visible.len() as f64 / (*total).max(1) as f64;

    let mut lines = vec![format!("scene    {}", scene.name)];
    for (label, line) in ["camera", ""].into_iter().zip(&viewpoint.description) {
        lines.push(format!("{label:8} {line}"));
    }
    lines.push(format!("simd     {simd}"));
    lines.push(format!(
        "visible  {} of {total} {objects} ({percent:.1}%)",
        visible.len()
    ));
    if !visible.is_empty() {
        let ids: Vec<_> = visible.iter().take(SHOWN_IDS).map(u32::to_string).collect();
        let more = if visible.len() > SHOWN_IDS {
            " ... (--json lists all)"
        } else {
            ""
        };
        lines.push(format!("ids      {}{more}", ids.join(" ")));
    }
    lines
}
