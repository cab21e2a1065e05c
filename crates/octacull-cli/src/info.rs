//! `octacull info`: what each map holds.

use std::iter;
use std::process::ExitCode;

use anyhow::{Result, bail};
use bsp_format::Map;
use serde::{Serialize, Serializer};

use crate::args::InfoArgs;
use crate::input::{Input, Maps};
use crate::terminal::{self, Escaped};

/// A count's JSON key, which is also its column's heading, and how to take it.
type Count = (&'static str, fn(&Map<'_>) -> usize);

const COUNTS: [Count; 10] = [
    ("textures", |map| map.textures().len()),
    ("lightmaps", |map| map.lightmaps().len()),
    ("vertices", |map| map.vertices().len()),
    ("faces", |map| map.faces().len()),
    ("nodes", |map| map.nodes().len()),
    ("leaves", |map| map.leaves().len()),
    ("clusters", |map| map.cluster_count()),
    ("models", |map| map.models().len()),
    ("entities", |map| map.entities().len()),
    ("spawns", |map| map.entities().spawn_points().count()),
];

/// A longer name pushes its own row aside, rather than widening every row.
const MAX_NAME_WIDTH: usize = 48;

#[derive(Serialize)]
struct Entry<'a> {
    map: &'a str,
    #[serde(flatten)]
    contents: Contents,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Contents {
    Read {
        format: String,
        #[serde(flatten, serialize_with = "with_keys")]
        counts: [usize; COUNTS.len()],
    },
    Unreadable {
        error: String,
    },
}

fn with_keys<S: Serializer>(counts: &[usize], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(COUNTS.iter().map(|(key, _)| key).zip(counts))
}

/// Reports every map that can be read, and only then fails if any could not.
pub(crate) fn run(args: &InfoArgs) -> Result<ExitCode> {
    let Input::Maps(maps) = Input::open(&args.input, args.map.as_deref())? else {
        bail!(
            "info reads a .bsp, a .pk3 or a game folder, and {} is none of them",
            args.input.display()
        );
    };
    let entries: Vec<_> = maps
        .names()
        .iter()
        .map(|name| Entry::new(&maps, name))
        .collect();
    if args.json {
        terminal::print_json(&entries)?;
    } else {
        terminal::print_lines(table(&entries))?;
    }

    let bad_archives = maps.skipped().iter().map(ToString::to_string);
    let failures: Vec<_> = bad_archives
        .chain(entries.iter().filter_map(Entry::failure))
        .collect();
    failures.iter().for_each(terminal::print_error);
    Ok(if failures.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

impl<'a> Entry<'a> {
    fn new(maps: &Maps<'_>, name: &'a str) -> Self {
        let read = maps.read(name).and_then(|bytes| {
            let map = Map::parse(&bytes)?;
            let counts = COUNTS.map(|(_, count)| count(&map));
            Ok(Contents::Read {
                format: map.format().to_string(),
                counts,
            })
        });
        let contents = read.unwrap_or_else(|error| Contents::Unreadable {
            error: format!("{error:#}"),
        });
        Self {
            map: name,
            contents,
        }
    }

    fn failure(&self) -> Option<String> {
        match &self.contents {
            Contents::Read { .. } => None,
            Contents::Unreadable { error } => Some(format!("{}: {error}", self.map)),
        }
    }
}

/// A row for each map that was read; nothing if none was.
fn table(entries: &[Entry<'_>]) -> Vec<String> {
    let rows: Vec<_> = entries
        .iter()
        .filter_map(|entry| match &entry.contents {
            // Escaped here already, so that its width is what will be printed.
            Contents::Read { format, counts } => Some((
                Escaped(entry.map).to_string(),
                format.as_str(),
                counts.map(|count| count.to_string()),
            )),
            Contents::Unreadable { .. } => None,
        })
        .collect();
    let Some(name_width) = rows.iter().map(|(name, ..)| name.chars().count()).max() else {
        return Vec::new();
    };
    let name_width = name_width.min(MAX_NAME_WIDTH);

    let heading = (
        "map".to_owned(),
        "format",
        COUNTS.map(|(key, _)| key.to_owned()),
    );
    let lines = iter::once(heading)
        .chain(rows)
        .map(|(name, format, counts)| {
            let cells = COUNTS
                .iter()
                .zip(counts)
                .map(|((key, _), count)| format!("  {count:>0$}", key.len()));
            format!("{name:name_width$}  {format:7}{}", String::from_iter(cells))
        });
    lines.collect()
}
