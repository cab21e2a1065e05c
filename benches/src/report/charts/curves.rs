//! A curve for each contender across some rows, on a logarithmic scale of time.

use super::svg::{MARGIN, Sheet, TOP, WIDTH};
use super::{colour_of, is_ours, times_in};
use crate::report::grid::quantity;
use crate::report::{Row, Unit};

const LEFT: f64 = MARGIN + 60.0;
const RIGHT: f64 = WIDTH - MARGIN - 130.0;
const HIGH: f64 = TOP + 10.0;
const LOW: f64 = 470.0;
const LINE: f64 = 17.0;

/// `label` takes a row's name to its name on the axis. One row makes no curve.
pub(super) fn draw(mut sheet: Sheet, rows: &[&Row], label: fn(&str) -> &str) -> Option<String> {
    let [first, _, ..] = rows else {
        return None;
    };
    let powers = || {
        rows.iter()
            .flat_map(|row| times_in(row))
            .map(|(_, time)| time.log10())
    };
    let least = powers().fold(f64::INFINITY, f64::min).floor();
    let most = powers().fold(least + 1.0, f64::max).ceil();
    let y_of = |power: f64| LOW + (HIGH - LOW) * (power - least) / (most - least);
    let x_of = |at: usize| LEFT + (RIGHT - LEFT) * at as f64 / (rows.len() - 1) as f64;

    for power in least as i32..=most as i32 {
        let (y, time) = (
            y_of(power.into()),
            quantity(10_f64.powi(power), Unit::Seconds),
        );
        sheet.rule([LEFT, y], [RIGHT, y]);
        sheet.text(
            [LEFT - 12.0, y],
            "faint end",
            &time.replace(".00 ", " ").replace(".0 ", " "),
        );
    }
    for (at, row) in rows.iter().enumerate() {
        sheet.text([x_of(at), LOW + 20.0], "faint middle", label(&row.name));
    }

    let mut ends = Vec::new();
    // Ours comes first in a row, and is drawn last.
    for (name, _) in times_in(first).into_iter().rev() {
        let point = |(at, row): (usize, &&Row)| Some([x_of(at), y_of(row.value(name)?.log10())]);
        let points = Vec::from_iter(rows.iter().enumerate().filter_map(point));
        sheet.curve(
            &points,
            colour_of(name),
            if is_ours(name) { 3.5 } else { 1.5 },
        );
        ends.extend(points.last().map(|&[_, y]| (name, y)));
    }

    // Each name stands beside its curve's end, or as little below it as its neighbour allows.
    ends.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut y = f64::MIN;
    for (name, end) in ends {
        y = end.max(y + LINE);
        sheet.bar([RIGHT + 16.0, y], 6.0, colour_of(name));
        sheet.text(
            [RIGHT + 28.0, y],
            if is_ours(name) { "bold" } else { "" },
            name,
        );
    }
    Some(sheet.finish((LOW + 20.0).max(y) + MARGIN))
}
