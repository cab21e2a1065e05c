//! Tables in Markdown: a page of all of them, and the recorded parts of the manual.

use anyhow::{Context, Result, bail};

use super::grid::{Grid, Rivals, quantity};
use super::targets::{self, Target};
use super::{Report, Row, TIE, Table, Unit, printable};
use crate::contenders::Team;

/// A recorded part begins with `<!-- recorded NAME -->` or `<!-- recorded NAME: TEXT, TEXT -->`.
const BEGIN: &str = "<!-- recorded ";
const END: &str = "<!-- end -->";

pub(super) fn page(report: &Report, targets: &[Target]) -> String {
    let tables = report
        .tables
        .iter()
        .map(|table| Grid::new(table, &[], Rivals::TimeAndRatio));
    let grids = [targets::grid(targets, true)].into_iter().chain(tables);
    let sections = String::from_iter(
        grids.map(|grid| format!("\n## {}\n\n{}", escaped(&grid.title), of_grid(&grid))),
    );
    format!(
        "# Results of the comparison\n\n{}\nA ratio in brackets is that time over the first in its row.\n\n{}\n{sections}",
        conditions(report),
        targets::summary(targets),
    )
}

/// The manual, with each recorded part made anew.
pub(super) fn refresh(manual: &str, report: &Report, targets: &[Target]) -> Result<String> {
    let (mut text, mut lines) = (String::new(), manual.lines());
    while let Some(line) = lines.next() {
        text.extend([line, "\n"]);
        let Some(part) = line
            .strip_prefix(BEGIN)
            .and_then(|rest| rest.strip_suffix(" -->"))
        else {
            continue;
        };
        lines
            .find(|line| *line == END)
            .with_context(|| format!("{line} has no {END}"))?;
        let (name, texts) = part
            .split_once(": ")
            .map_or((part, vec![]), |(name, texts)| {
                (name, texts.split(", ").collect())
            });
        let body = match (name, report.table(name)) {
            ("conditions", _) => conditions(report),
            ("targets", _) => targets::summary(targets) + "\n",
            ("losses", _) => of_grid(&losses(report)),
            (_, Some(table)) if table.rows.iter().any(|row| row.has_any_of(&texts)) => {
                of_grid(&Grid::new(table, &texts, Rivals::Ratio))
            }
            _ => bail!("the manual needs the table \"{part}\", which these results lack"),
        };
        text.extend(["\n", &body, "\n", END, "\n"]);
    }
    Ok(text)
}

fn conditions(
    Report {
        version,
        size,
        seconds,
        machine,
        ..
    }: &Report,
) -> String {
    let size = format!("{size:?}").to_lowercase();
    escaped(&format!(
        "{machine}; octacull {version}; the {size} size, in {seconds:.0} seconds."
    )) + "\n"
}

/// Every row in which a rival ties with octacull or beats it.
fn losses(report: &Report) -> Grid {
    let loss = |(table, row): (&Table, &Row)| {
        let ours = row.value(Team::Octacull.name())?;
        let times = row.rivals().filter_map(|it| Some((&it.name, it.value?)));
        let (rival, theirs) = times
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|it| it.1 < TIE * ours)?;
        let outcome = if TIE * theirs < ours {
            "loses to"
        } else {
            "ties with"
        };
        let [time, ratio] = [
            quantity(ours, Unit::Seconds),
            quantity(theirs / ours, Unit::Ratio),
        ];
        Some(vec![
            format!("{}: {}", table.name, row.name),
            time,
            format!("{outcome} {rival}"),
            ratio,
        ])
    };
    // The setup is timed once, and with the builders that cull fastest; `edits` has the true race.
    let races = report
        .tables
        .iter()
        .filter(|table| table.is_race && table.name != "setup");
    let rows = races.flat_map(|table| table.rows.iter().map(move |row| (table, row)));
    let headings = ["", "octacull", "", "which takes"].map(String::from).into();
    Grid {
        title: String::new(),
        rows: [headings]
            .into_iter()
            .chain(rows.filter_map(loss))
            .collect(),
        notes: Vec::new(),
    }
}

fn of_grid(grid: &Grid) -> String {
    let line = |row: &Vec<String>| {
        String::from_iter(row.iter().map(|cell| format!("| {} ", escaped(cell)))) + "|\n"
    };
    let mut lines = Vec::from_iter(grid.rows.iter().map(line));
    lines.insert(
        1,
        format!("|---|{}\n", "--:|".repeat(grid.rows[0].len() - 1)),
    );
    lines.extend((!grid.notes.is_empty()).then(|| "\n".into()));
    lines.extend(
        grid.notes
            .iter()
            .map(|note| format!("- {}\n", escaped(note))),
    );
    lines.concat()
}

/// So that a file's or a map's name stays text.
fn escaped(text: &str) -> String {
    let (text, mut escaped) = (printable(text), String::new());
    for (at, c) in text.char_indices() {
        // Within a word, as in oa_dm1, it marks nothing.
        let is_inert = c == '_' && text[..at].ends_with(char::is_alphanumeric);
        if "\\`*_[]<>|&~$".contains(c) && !is_inert {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::options::Options;
    use crate::report::{Figure, Heading};

    fn report() -> Report {
        let mut report = Report::new(&Options::parse_from(["compare"]));
        for (row, theirs) in [("won", 3.0), ("tied", 1.1), ("<b>|lost", 0.5)] {
            let times = [("octacull", 1.0), ("floor", 0.1), ("bvh", theirs)];
            let figures = times.map(|(name, time)| Figure::time(name, time)).into();
            report.add(
                &Heading {
                    name: "t",
                    title: "",
                    is_race: true,
                },
                row,
                figures,
            );
        }
        report
    }

    #[test]
    fn recording_replaces_the_marked_parts_and_no_more() {
        let manual = "before\n<!-- recorded t: won -->\nold\n<!-- end -->\nafter\n";
        let table =
            "|  | octacull | floor | bvh |\n|---|--:|--:|--:|\n| won | 1.00 s | 0.10x | 3.00x |\n";
        let new = refresh(manual, &report(), &[]).unwrap();
        assert_eq!(new, manual.replace("old\n", &format!("\n{table}\n")));
        assert_eq!(refresh(&new, &report(), &[]).unwrap(), new);
    }

    #[test]
    fn a_part_that_cannot_be_recorded_is_refused() {
        for manual in [
            "<!-- recorded u -->\n<!-- end -->",
            "<!-- recorded t: x -->\n<!-- end -->",
            "<!-- recorded t -->",
        ] {
            assert!(refresh(manual, &report(), &[]).is_err(), "{manual}");
        }
    }

    #[test]
    fn ties_and_losses_are_listed_with_their_names_as_text() {
        let text = of_grid(&losses(&report()));
        let rows = [
            "| t: tied | 1.00 s | ties with bvh | 1.10x |",
            r"| t: \<b\>\|lost | 1.00 s | loses to bvh | 0.50x |",
        ];
        assert_eq!(Vec::from_iter(text.lines().skip(2)), rows);
    }
}
