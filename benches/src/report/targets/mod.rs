//! The goals that octacull is held to, each beside its figure.

mod goals;
mod lookup;

use serde::Serialize;

use super::grid::{Grid, quantity};
use super::{Report, Unit};
use lookup::{Lookup, Measured, Unmeasured};

/// Goals of speed against a rival are stated for AVX-512. Where AVX2 is the best, this share counts.
const AVX2_SHARE: f64 = 0.75;

#[derive(Serialize)]
pub(super) struct Target {
    name: String,
    value: Option<f64>,
    unit: Unit,
    /// Where the value is from, if it is the worst of several.
    worst: Option<String>,
    missing: Option<String>,
    bound: Bound,
    goal: f64,
    holds: Option<bool>,
    avx2_goal: f64,
    holds_avx2_goal: Option<bool>,
    /// Whether its section was run.
    #[serde(skip)]
    is_attempted: bool,
}

impl Target {
    pub(super) fn is_measured(&self) -> bool {
        self.value.is_some()
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Bound {
    AtLeast,
    AtMost,
}

#[derive(Clone, Copy)]
struct Goal {
    bound: Bound,
    value: f64,
    avx2_value: f64,
    unit: Unit,
}

impl Goal {
    const fn at_least(value: f64) -> Self {
        Self {
            bound: Bound::AtLeast,
            value,
            avx2_value: value,
            unit: Unit::Ratio,
        }
    }

    const fn at_most(value: f64, unit: Unit) -> Self {
        Self {
            bound: Bound::AtMost,
            value,
            avx2_value: value,
            unit,
        }
    }

    /// So many times as fast as a rival.
    const fn faster(value: f64) -> Self {
        Self {
            avx2_value: value * AVX2_SHARE,
            ..Self::at_least(value)
        }
    }

    /// No more than so many times a rival's time.
    const fn within(value: f64) -> Self {
        Self {
            avx2_value: value / AVX2_SHARE,
            ..Self::at_most(value, Unit::Ratio)
        }
    }

    fn judge(self, name: impl Into<String>, found: Result<Measured, Unmeasured>) -> Target {
        let value = found.as_ref().ok().map(|it| it.value);
        let holds = |goal: f64| {
            value.map(|it| {
                if self.bound == Bound::AtLeast {
                    it >= goal
                } else {
                    it <= goal
                }
            })
        };
        Target {
            name: name.into(),
            value,
            unit: self.unit,
            missing: found.as_ref().err().map(Unmeasured::to_string),
            is_attempted: !matches!(found, Err(Unmeasured::NotRun)),
            worst: found.ok().and_then(|it| it.worst),
            bound: self.bound,
            goal: self.value,
            holds: holds(self.value),
            avx2_goal: self.avx2_value,
            holds_avx2_goal: holds(self.avx2_value),
        }
    }
}

pub(super) fn judge(report: &Report) -> Vec<Target> {
    goals::all(Lookup(report))
}

/// Of all targets, or only of those whose sections were run.
pub(super) fn grid(targets: &[Target], is_whole: bool) -> Grid {
    let mut notes = Vec::new();
    let mut refer_to = |note: String| {
        if !notes.contains(&note) {
            notes.push(note.clone());
        }
        format!(
            "[{}]",
            notes.iter().take_while(|it| **it != note).count() + 1
        )
    };
    let mut rows = vec![
        ["", "figure", "goal", "holds", "goal on AVX2", "holds"]
            .map(String::from)
            .into(),
    ];
    for target in targets.iter().filter(|it| is_whole || it.is_attempted) {
        let figure = target.value.map(|value| quantity(value, target.unit));
        let note = (target
            .worst
            .as_ref()
            .map(|it| format!("The worst is {it}.")))
        .or(target
            .missing
            .as_ref()
            .map(|why| format!("Not measured: {why}.")));
        let figure = Vec::from_iter(figure.into_iter().chain(note.map(&mut refer_to))).join(" ");
        let mut row = vec![target.name.clone(), figure];
        for (goal, holds) in [
            (target.goal, target.holds),
            (target.avx2_goal, target.holds_avx2_goal),
        ] {
            let sign = if target.bound == Bound::AtLeast {
                '≥'
            } else {
                '≤'
            };
            row.push(format!("{sign} {}", (goal * 100.0).round() / 100.0));
            row.push(
                holds
                    .map_or("", |holds| if holds { "yes" } else { "NO" })
                    .into(),
            );
        }
        rows.push(row);
    }
    let notes = (1..)
        .zip(notes)
        .map(|(number, note)| format!("[{number}] {note}"));
    Grid {
        title: "Targets".into(),
        rows,
        notes: notes.collect(),
    }
}

pub(super) fn summary(targets: &[Target]) -> String {
    let count =
        |is_counted: fn(&Target) -> bool| targets.iter().filter(|it| is_counted(it)).count();
    format!(
        "Of {} targets, {} were measured: {} hold as stated for AVX-512, and {} hold where AVX2 is the best level.",
        targets.len(),
        count(Target::is_measured),
        count(|it| it.holds == Some(true)),
        count(|it| it.holds_avx2_goal == Some(true)),
    )
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::options::Options;
    use crate::report::{Figure, Heading};

    #[test]
    fn a_target_has_two_verdicts_or_a_reason() {
        let mut report = Report::new(&Options::parse_from(["compare"]));
        let figures = vec![
            Figure::time("octacull", 1.0),
            Figure::time("parry3d", 13.0),
            Figure::time("parry3d", 17.0),
            Figure::missing("Ogre", "not installed"),
        ];
        report.add(
            &Heading {
                name: "frustum",
                title: "",
                is_race: true,
            },
            "uniform-1m wide",
            figures,
        );
        let targets = judge(&report);
        let find = |name: &str| targets.iter().find(|it| it.name == name).unwrap();

        let parry = find("uniform-1m wide, against parry3d");
        assert_eq!(
            (parry.value, parry.holds, parry.holds_avx2_goal),
            (Some(13.0), Some(false), Some(true))
        );
        for (name, why) in [
            ("uniform-1m wide, against Ogre", "Ogre: not installed"),
            (
                "uniform-1m wide, against flat scan",
                "the run had no \"flat scan\"",
            ),
            (
                "uniform-1m build, against the best peer",
                "its section was not run",
            ),
        ] {
            assert_eq!(
                (find(name).missing.as_deref(), find(name).holds),
                (Some(why), None)
            );
        }
    }
}
