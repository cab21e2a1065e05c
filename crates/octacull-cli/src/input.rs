//! What INPUT names: a table of boxes, or maps.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use bsp_format::{Archive, ArchiveError, Shaders};

use crate::box_csv::{self, Table};

/// How many of an archive's maps an error names.
const LISTED_MAPS: usize = 200;

pub(crate) enum Input<'a> {
    Csv(&'a Path),
    Maps(Maps<'a>),
}

impl<'a> Input<'a> {
    /// Tells the kinds apart by name, since looking inside would use up a pipe.
    pub(crate) fn open(path: &'a Path, map: Option<&str>) -> Result<Self> {
        let metadata = path.metadata().with_context(|| cannot_open(path))?;
        if metadata.is_dir() || has_extension(path, "pk3") || has_extension(path, "zip") {
            return Maps::in_archive(path, map).map(Self::Maps);
        }
        ensure!(
            map.is_none(),
            "--map picks a map from a .pk3 or a game folder, and {} is neither",
            path.display()
        );
        if has_extension(path, "bsp") {
            return Maps::alone(path).map(Self::Maps);
        }
        Ok(Self::Csv(path))
    }
}

pub(crate) fn read_csv(path: &Path, wants_occluders: bool) -> Result<Table> {
    let file = File::open(path).with_context(|| cannot_open(path))?;
    box_csv::read(file, wants_occluders).with_context(|| match has_extension(path, "csv") {
        true => path.display().to_string(),
        false => format!(
            "{} (read as CSV, being neither a .bsp nor a .pk3)",
            path.display()
        ),
    })
}

/// A lone map file, or the maps of an archive that `--map` leaves: always at least one.
pub(crate) struct Maps<'a> {
    path: &'a Path,
    archive: Box<Archive>,
    names: Vec<String>,
}

impl<'a> Maps<'a> {
    fn alone(path: &'a Path) -> Result<Self> {
        let archive = Box::new(Archive::open(path)?);
        let file_name = |name: &String| name.trim_start_matches("maps/").to_owned();
        Ok(Self {
            path,
            names: archive.maps().iter().map(file_name).collect(),
            archive,
        })
    }

    fn in_archive(path: &'a Path, wanted: Option<&str>) -> Result<Self> {
        let archive = Box::new(Archive::open(path)?);
        let all = archive.maps();
        let names = match wanted {
            Some(name) => Vec::from_iter(archive.find_map(name)),
            None => all.clone(),
        };
        if names.is_empty() {
            let lack = match wanted {
                Some(name) if !all.is_empty() => format!("map \"{name}\", only {}", list(&all)),
                _ => "maps/*.bsp, loose or in a .pk3".to_owned(),
            };
            let clue = archive.skipped().first().map(|error| format!("; {error}"));
            bail!(
                "{} has no {lack}{}",
                path.display(),
                clue.unwrap_or_default()
            );
        }
        Ok(Self {
            path,
            archive,
            names,
        })
    }

    /// The paths in the archive, or the lone file's name.
    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }

    /// The name of the only map.
    pub(crate) fn single(&self) -> Result<&str> {
        match self.names() {
            [name] => Ok(name),
            names => bail!(
                "{} has {} maps; pick one with --map: {}",
                self.path.display(),
                names.len(),
                list(names)
            ),
        }
    }

    /// Why some of a folder's pk3 files are left out. They may hold newer versions of its maps.
    pub(crate) fn skipped(&self) -> &[ArchiveError] {
        self.archive.skipped()
    }

    /// The shader scripts beside the maps, and why some are left out.
    pub(crate) fn shaders(&self) -> (Shaders, Vec<ArchiveError>) {
        self.archive.shaders()
    }

    pub(crate) fn read(&self, name: &str) -> Result<Vec<u8>> {
        Ok(self.archive.read_map(name)?)
    }
}

/// Maps as `--map` takes them: `oa_dm1` for `maps/oa_dm1.bsp`.
fn list(paths: &[String]) -> String {
    let stems = paths.iter().take(LISTED_MAPS).map(|path| {
        let name = path.split_once('/').map_or(&**path, |(_maps, name)| name);
        name.rsplit_once('.').map_or(name, |(stem, _bsp)| stem)
    });
    let listed = stems.collect::<Vec<_>>().join(", ");
    match paths.len().saturating_sub(LISTED_MAPS) {
        0 => listed,
        more => format!("{listed} and {more} more, which `octacull info` lists"),
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn cannot_open(path: &Path) -> String {
    format!("cannot open {}", path.display())
}
