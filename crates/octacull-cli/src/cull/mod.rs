//! `octacull cull`: one scene, one view.

mod boxes;
mod level;
mod occlusion;

use anyhow::Result;
use octacull::SimdLevel;
use serde::Serialize;

use crate::args::CullArgs;
use crate::camera::Viewpoint;
use crate::scene::{Content, Scene};
use crate::terminal;

/// How many of the visible ids the summary shows.
const SHOWN_IDS: usize = 12;

/// The JSON output. Scripts depend on its keys, so they can be added to but never changed.
#[derive(Serialize)]
struct Outcome {
    total: usize,
    simd: &'static str,
    /// Ascending.
    visible: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    occlusion: Option<occlusion::Report>,
    #[serde(flatten)]
    level: Option<level::Report>,
}

pub(crate) fn run(args: &CullArgs) -> Result<()> {
    let simd = args.simd.unwrap_or_else(SimdLevel::best);
    let scene = Scene::load(args)?;
    let viewpoint = Viewpoint::new(args, &scene)?;
    let view = &viewpoint.view;
    let buffer = occlusion::buffer(args, view, simd)?;
    let outcome = match &scene.content {
        Content::Boxes(boxes) => boxes::cull(boxes, view, buffer, simd, args.threads)?,
        Content::Level(level) => level::cull(level, view, buffer, simd, &args.level)?,
    };

    for warning in &scene.warnings {
        terminal::print_error(format_args!("warning: {warning}"));
    }
    if args.json {
        terminal::print_json(&outcome)
    } else {
        terminal::print_lines(summary(&scene, &viewpoint, &outcome))
    }
}

fn summary(scene: &Scene, viewpoint: &Viewpoint, outcome: &Outcome) -> Vec<String> {
    let Outcome {
        total,
        simd,
        visible,
        occlusion,
        level,
    } = outcome;
    let objects = if level.is_some() { "faces" } else { "boxes" };

    let mut lines = vec![format!("scene    {}", scene.name)];
    lines.extend(labelled("camera", viewpoint.description.clone()));
    lines.push(format!("simd     {simd}"));
    lines.extend(level.iter().flat_map(level::Report::stages));
    lines.extend(occlusion.iter().map(|report| report.line(objects)));
    lines.push(format!(
        "visible  {}",
        share(visible.len(), *total, objects)
    ));
    lines.extend(level.iter().map(level::Report::draws));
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

/// Lines of the summary, of which the first has a label.
fn labelled(label: &str, lines: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    labels
        .zip(lines)
        .map(|(label, line)| format!("{label:8} {line}"))
}

fn share(part: usize, total: usize, things: &str) -> String {
    let percent = 100.0 * part as f64 / total.max(1) as f64;
    format!("{part} of {total} {things} ({percent:.1}%)")
}
