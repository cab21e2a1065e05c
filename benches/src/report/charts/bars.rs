//! A panel for each row, with a bar for each contender. Each panel has a linear scale of its own.

use super::svg::{MARGIN, Point, Sheet, TOP, WIDTH};
use super::{colour_of, is_ours, times_in};
use crate::report::grid::quantity;
use crate::report::{Row, Unit};

const PANEL: f64 = (WIDTH - 2.0 * MARGIN) / 2.0;
const LINE: f64 = 22.0;

/// The room for a bar's name before it, and for its figures after it.
const BEFORE: f64 = 92.0;
const AFTER: f64 = 130.0;

pub(super) fn draw(mut sheet: Sheet, rows: &[&Row]) -> String {
    let mut top = TOP + LINE / 2.0;
    for pair in rows.chunks(2) {
        let panels = pair.iter().zip([MARGIN, MARGIN + PANEL]);
        top = panels
            .map(|(row, left)| panel(&mut sheet, row, [left, top]))
            .fold(0.0, f64::max)
            + 1.5 * LINE;
    }
    sheet.finish(top - LINE / 2.0)
}

/// Returns where its last line is.
fn panel(sheet: &mut Sheet, row: &Row, [left, mut y]: Point) -> f64 {
    sheet.text([left, y], "bold", &row.name);
    let mut times = times_in(row);
    times.sort_by(|a, b| a.1.total_cmp(&b.1));
    let longest = times.iter().map(|it| it.1).fold(0.0, f64::max);
    let ours = times.iter().find(|it| is_ours(it.0)).map(|it| it.1);
    for (name, time) in times {
        y += LINE;
        let (weight, length) = (
            if is_ours(name) { "bold" } else { "" },
            time / longest * (PANEL - BEFORE - AFTER),
        );
        sheet.text([left + BEFORE - 8.0, y], &format!("end {weight}"), name);
        sheet.bar([left + BEFORE, y], length.max(1.5), colour_of(name));
        let ratio = ours
            .filter(|_| !is_ours(name))
            .map(|ours| format!(" ({})", quantity(time / ours, Unit::Ratio)));
        let label = quantity(time, Unit::Seconds) + &ratio.unwrap_or_default();
        sheet.text([left + BEFORE + length + 7.0, y], weight, &label);
    }
    y
}
