//! The eight maps, and tables with a row for each.

use std::env;
use std::path::PathBuf;

use bsp_format::Archive;

pub(crate) const NAMES: [&str; 8] = [
    "aggressor",
    "oa_dm4",
    "oa_dm1",
    "wrackdm17",
    "oasago2",
    "ctf_inyard",
    "oa_ctf2",
    "czest3ctf",
];

/// The archive that has them all, or advice on how to get it.
pub(crate) fn archive() -> Result<Archive, String> {
    let fetched = || concat!(env!("CARGO_MANIFEST_DIR"), "/../target/maps").into();
    let folder = env::var_os("OCTACULL_MAPS").map_or_else(fetched, PathBuf::from);
    Archive::open(folder.join("pak1-maps.pk3"))
        .map_err(|error| format!("{error}. Run scripts/fetch-maps to get the maps."))
}

/// A column's heading and its decimals.
pub(crate) type Column = (&'static str, usize);

/// A name and its figures. One that was not measured is NaN.
pub(crate) type Row = (&'static str, Vec<f64>);

/// Prints a table, and under it each column's geometric mean.
pub(crate) fn print_table(title: &str, columns: &[Column], rows: &[Row]) {
    let width = |heading: &str| heading.len().max(7) + 2;
    print!("\n{title}\n{:14}", "");
    for (heading, _) in columns {
        print!("{heading:>0$}", width(heading));
    }
    let means = (0..columns.len()).map(|column| {
        let logarithms = rows.iter().map(|(_, figures)| figures[column].ln());
        (logarithms.sum::<f64>() / rows.len() as f64).exp()
    });
    for (name, figures) in rows.iter().chain([&("geometric mean", means.collect())]) {
        print!("\n{name:14}");
        for (&(heading, decimals), figure) in columns.iter().zip(figures) {
            match figure.is_nan() {
                true => print!("{:>1$}", "-", width(heading)),
                false => print!("{figure:>0$.decimals$}", width(heading)),
            }
        }
    }
    println!();
}
