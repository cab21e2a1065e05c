//! The folder of results, and their copy in the manual.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::targets::{self, Target};
use super::{Report, charts, markdown, terminal};
use crate::options::{Size, repository};

#[derive(Serialize)]
struct Results<'a> {
    #[serde(flatten)]
    report: &'a Report,
    targets: &'a [Target],
}

pub(crate) fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
}

/// Writes the results into `folder`, and prints the targets.
pub(crate) fn conclude(report: &Report, folder: &Path) -> Result<()> {
    let targets = targets::judge(report);
    write(report, &targets, folder)?;
    if report.size != Size::Tiny && targets.iter().any(Target::is_measured) {
        terminal::print(terminal::lines(&targets::grid(&targets, false)))?;
        terminal::print([String::new(), targets::summary(&targets)])?;
    }
    terminal::print([
        String::new(),
        format!(
            "The tables, the JSON and the charts are in {}",
            folder.display()
        ),
    ])
}

/// Changes nothing unless the results have all that the manual shows.
pub(crate) fn record(report: &Report) -> Result<()> {
    ensure!(
        report.size != Size::Tiny,
        "the tiny size's times mean nothing, and are not recorded"
    );
    let (targets, path) = (
        targets::judge(report),
        repository().join("docs/benchmarks.md"),
    );
    let manual =
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let manual = markdown::refresh(&manual, report, &targets)?;
    write(report, &targets, &path.with_extension(""))?;
    save(&path, &manual)?;
    terminal::print([format!("They are recorded in {}", path.display())])
}

fn write(report: &Report, targets: &[Target], folder: &Path) -> Result<()> {
    make_folder(folder)?;
    let json = serde_json::to_string(&Results { report, targets })?;
    save(&folder.join("results.json"), &(json + "\n"))?;
    save(&folder.join("results.md"), &markdown::page(report, targets))?;
    for (name, chart) in charts::all(report) {
        match chart {
            Some(svg) => save(&folder.join(name), &svg)?,
            // An earlier run's chart would pass for this one's.
            None => _ = fs::remove_file(folder.join(name)),
        }
    }
    Ok(())
}

fn save(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// Earlier runs on one machine, as one.
pub(crate) fn read(files: &[PathBuf]) -> Result<Report> {
    let mut reports = files.iter().map(|path| {
        let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
        let report = serde_json::from_reader::<_, Report>(BufReader::new(file));
        report.with_context(|| format!("{} is not the results of a comparison", path.display()))
    });
    let mut all = reports.next().context("no file is named")??;
    for report in reports {
        let report = report?;
        ensure!(
            report.machine == all.machine,
            "these results are from different machines"
        );
        ensure!(
            (report.size == Size::Tiny) == (all.size == Size::Tiny),
            "only some of these results are tiny"
        );
        all.seconds += report.seconds;
        report.tables.into_iter().for_each(|table| all.merge(table));
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// If it fails, run the comparison with `--from docs/benchmarks/results.json --record`.
    #[test]
    fn the_manual_shows_the_recorded_results() {
        let text_of = |file: &str| fs::read_to_string(repository().join(file)).unwrap();
        let report = read(&[repository().join("docs/benchmarks/results.json")]).unwrap();
        let (manual, targets) = (text_of("docs/benchmarks.md"), targets::judge(&report));
        let new = markdown::refresh(&manual, &report, &targets).unwrap();
        assert!(new.lines().eq(manual.lines()));
        let page = markdown::page(&report, &targets);
        assert!(
            page.lines()
                .eq(text_of("docs/benchmarks/results.md").lines())
        );
    }
}
