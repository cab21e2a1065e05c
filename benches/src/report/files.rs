//! The folder of results.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Report, terminal};

pub(crate) fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
}

pub(crate) fn write(report: &Report, folder: &Path) -> Result<()> {
    make_folder(folder)?;
    fs::write(folder.join("results.json"), serde_json::to_string(report)?)?;
    terminal::print([
        String::new(),
        format!("The results are in {}", folder.display()),
    ])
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
        all.seconds += report.seconds;
        report.tables.into_iter().for_each(|table| all.merge(table));
    }
    Ok(all)
}
