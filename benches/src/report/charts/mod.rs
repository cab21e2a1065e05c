//! Charts of the main tables, in SVG.

mod bars;
mod curves;
mod svg;

use clap::ValueEnum;

use super::{Report, Row};
use crate::contenders::Team;
use crate::stage::Pick;
use svg::Sheet;

const BARS: &str = "Shorter is faster; in brackets, the time over octacull's.";
const CURVES: &str = "Lower is faster; the scale is logarithmic.";

/// Each chart's file, and its text if the report has what it shows.
pub(super) fn all(report: &Report) -> [(&'static str, Option<String>); 4] {
    [
        ("frustum.svg", frustum(report)),
        ("sizes.svg", sizes(report)),
        ("shares.svg", shares(report)),
        ("edits.svg", edits(report)),
    ]
}

/// Two scenes of a million boxes, or else of the most that there are.
fn frustum(report: &Report) -> Option<String> {
    let mut rows = rows(report, "frustum", " wide");
    let count = |row: &&Row| Pick::count_in(&row.name);
    let chosen = rows
        .iter()
        .map(count)
        .max_by_key(|&it| (it == Some(1_000_000), it))?;
    rows.retain(|row| count(row) == chosen);
    rows.truncate(2);
    let sheet = sheet(report, "The time to cull one wide view", BARS);
    Some(bars::draw(sheet, &rows))
}

fn sizes(report: &Report) -> Option<String> {
    let rows = like_the_first(rows(report, "frustum", " wide"), '-');
    let title = "The time for a wide view, as the scene grows";
    curves::draw(sheet(report, title, CURVES), &rows, |row| {
        first_of(row, ' ')
    })
}

fn shares(report: &Report) -> Option<String> {
    let rows = like_the_first(rows(report, "shares", ""), ' ');
    let scene = rows.first()?.name.rsplitn(3, ' ').last()?;
    let title = format!("The time for a view of {scene}, from none visible to all");
    curves::draw(sheet(report, &title, CURVES), &rows, share_in)
}

fn edits(report: &Report) -> Option<String> {
    let mut rows = like_the_first(rows(report, "edits", ""), ' ');
    rows.retain(|row| !row.name.ends_with("rebuild"));
    let sheet = sheet(
        report,
        "The time to build, and for one frame of edits",
        BARS,
    );
    (!rows.is_empty()).then(|| bars::draw(sheet, &rows))
}

fn sheet(report: &Report, title: &str, remark: &str) -> Sheet {
    let machine = report.machine.brief();
    Sheet::new(title, &format!("{remark} One thread of {machine}."))
}

fn rows<'a>(report: &'a Report, table: &str, ending: &str) -> Vec<&'a Row> {
    let all = report.table(table).into_iter().flat_map(|it| &it.rows);
    Vec::from_iter(all.filter(|row| row.name.ends_with(ending) && !times_in(row).is_empty()))
}

/// Those whose names begin as the first one's does, up to `separator`.
fn like_the_first(rows: Vec<&Row>, separator: char) -> Vec<&Row> {
    let is_alike =
        |row: &&Row| first_of(&row.name, separator) == first_of(&rows[0].name, separator);
    rows.iter().copied().filter(is_alike).collect()
}

fn first_of(text: &str, separator: char) -> &str {
    text.split(separator).next().unwrap_or(text)
}

/// `10%` for `city-1m 10% visible`.
fn share_in(row: &str) -> &str {
    row.rsplit(' ').nth(1).unwrap_or(row)
}

/// Each team's best time, in the row's order.
fn times_in(row: &Row) -> Vec<(&'static str, f64)> {
    let teams = Team::value_variants().iter().map(|team| team.name());
    let times = teams.filter_map(|name| Some((name, row.value(name)?)));
    times.filter(|&(_, time)| time > 0.0).collect()
}

fn is_ours(name: &str) -> bool {
    name == Team::Octacull.name()
}

/// Middle tones, which stand out from both grounds.
fn colour_of(name: &str) -> &'static str {
    match Team::named(name) {
        Some(Team::Octacull) => "#f0641e",
        Some(Team::FlatScan) => "#d4a017",
        Some(Team::TunedObvhs) => "#2f81f7",
        Some(Team::Obvhs) => "#4fb8d8",
        Some(Team::Parry3d) => "#2da44e",
        Some(Team::Bvh) => "#9bb22e",
        Some(Team::Ogre | Team::Irrlicht) => "#a35ee8",
        Some(Team::OgreStyle) => "#dd6fb5",
        Some(Team::NaiveOctree) => "#a9795a",
        Some(Team::ScalarLoop) => "#c9444d",
        Some(Team::Floor) | None => "#8b949e",
    }
}
