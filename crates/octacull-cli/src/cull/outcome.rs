//! What `cull` prints. Scripts depend on the JSON keys, so they can be added to but never changed.

use std::iter::repeat;

use serde::Serialize;

use crate::fate::Dropped;
use crate::noun::Noun;

/// How many of the visible ids the summary shows.
const SHOWN_IDS: usize = 12;

#[derive(Serialize)]
pub(super) struct Outcome {
    pub(super) total: usize,
    pub(super) simd: &'static str,
    /// Ascending.
    pub(super) visible: Vec<u32>,
    pub(super) dropped: Dropped,
    #[serde(flatten)]
    pub(super) level: Option<LevelOutcome>,
}

/// The keys that a map adds.
#[derive(Serialize)]
pub(super) struct LevelOutcome {
    pub(super) cluster: Option<u32>,
    pub(super) triangles: Triangles,
    pub(super) draws: usize,
    pub(super) buffers: usize,
    /// Whose PVS was used, or why none was.
    #[serde(skip)]
    pub(super) pvs: String,
}

#[derive(Serialize)]
pub(super) struct Triangles {
    pub(super) total: usize,
    pub(super) drawn: usize,
    pub(super) dropped: Dropped,
}

impl Outcome {
    /// For a person to read.
    pub(super) fn summary(&self, scene: &str, camera: &[String]) -> Vec<String> {
        let level = self.level.as_ref();
        let thing = level.map_or(Noun::BOX, |_| Noun::FACE);
        let dropped = self.dropped.iter().map(|(stage, &count)| {
            let width = self.total.to_string().len();
            let triangles = level.map(|it| it.triangles.dropped[stage]);
            let triangles = triangles.map(|it| format!("{it:>8} {:9}", Noun::TRIANGLE.after(it)));
            let (things, triangles) = (thing.after(count), triangles.unwrap_or_default());
            format!("{count:>width$} {things:5}{triangles}  {}", stage.reason())
        });
        let visible = share(self.visible.len(), self.total, thing);
        let sections = [
            ("scene", vec![scene.to_owned()]),
            ("camera", camera.to_vec()),
            ("simd", vec![self.simd.to_owned()]),
            ("pvs", Vec::from_iter(level.map(|it| it.pvs.clone()))),
            ("dropped", dropped.collect()),
            ("visible", vec![visible]),
            ("draws", Vec::from_iter(level.map(LevelOutcome::draws))),
            ("ids", Vec::from_iter(self.first_ids())),
        ];
        let labelled = |(label, lines)| [label].into_iter().chain(repeat("")).zip(lines);
        let lines = sections.into_iter().flat_map(labelled);
        Vec::from_iter(lines.map(|(label, line)| format!("{label:8} {line}")))
    }

    fn first_ids(&self) -> Option<String> {
        let ids = Vec::from_iter(self.visible.iter().take(SHOWN_IDS).map(u32::to_string));
        match self.visible.len() {
            0 => None,
            1..=SHOWN_IDS => Some(ids.join(" ")),
            _ => Some(ids.join(" ") + " ... (--json lists all)"),
        }
    }
}

impl LevelOutcome {
    fn draws(&self) -> String {
        let Self { draws, buffers, .. } = self;
        let triangles = share(self.triangles.drawn, self.triangles.total, Noun::TRIANGLE);
        let noun = Noun::BUFFER.after(*buffers);
        format!("{draws} in {buffers} {noun}, with {triangles}")
    }
}

fn share(part: usize, total: usize, thing: Noun) -> String {
    let things = thing.after(total);
    let percent = 100.0 * part as f64 / total.max(1) as f64;
    format!("{part} of {total} {things} ({percent:.1}%)")
}
