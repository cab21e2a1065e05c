//! The targets for culls, edits and queries of a tree of boxes.

use std::convert::identity;
use std::ops::Neg;

use super::{FLAT, NO_SLOWER, OGRE, OURS, TWO_THREADS, growth};
use crate::contenders::Team;
use crate::report::targets::lookup::{Found, Lookup, ratio, value, worst};
use crate::report::targets::{Goal, Target};
use crate::report::{Row, TIE, Unit};
use crate::sections::MILLIONS;
use crate::stage::Pick;

const TUNED: &str = Team::TunedObvhs.name();
const OBVHS: &str = Team::Obvhs.name();
const PARRY: &str = Team::Parry3d.name();

const ALL: &[&str] = &[TUNED, OBVHS, PARRY];

const LEVEL: Goal = Goal::at_most(TIE, Unit::Ratio);

pub(super) fn frustum(report: Lookup) -> Vec<Target> {
    let mut targets = Vec::new();
    for (rival, remark, goals) in [
        (PARRY, "", &[16.0, 24.0, 5.0, 5.0][..]),
        (PARRY, " (raised)", &[20.0, 30.0]),
        (PARRY, " (stretch)", &[50.0, 50.0]),
        (TUNED, "", &[3.5, 4.5]),
        (TUNED, " (stretch)", &[10.0, 10.0]),
        (OGRE, "", &[75.0, 110.0]),
        (FLAT, "", &[9.0, 27.0, 100.0, 1.7]),
    ] {
        let rows = [
            "uniform-1m wide",
            "city-1m wide",
            "uniform-1m narrow",
            "uniform-10k wide",
        ];
        for (row, &goal) in rows.into_iter().zip(goals) {
            let found = report.ratio("frustum", row, &[rival], OURS);
            targets
                .push(Goal::faster(goal).judge(format!("{row}, against {rival}{remark}"), found));
        }
    }
    let is_large = |row: &str| Pick::count_in(row).is_some_and(|count| count >= 10_000);
    let against_all = |row: &&Row| {
        let rivals = row.rivals().map(|it| {
            (
                format!("{}, against {}", row.name, it.name),
                ratio(row, &[&it.name], OURS),
            )
        });
        Vec::from_iter(rivals.filter(|(_, found)| found.is_ok()))
    };
    for (table, views) in [("frustum", "every view"), ("shares", "every share visible")] {
        let found = report
            .rows(table, is_large)
            .and_then(|rows| worst(rows.iter().flat_map(against_all), f64::neg));
        targets.push(NO_SLOWER.judge(
            format!("{views} from 10,000 objects up, against every rival"),
            found,
        ));
    }
    let found = report.ratio(
        "frustum",
        "uniform-1m wide",
        &[Team::ScalarLoop.name()],
        FLAT,
    );
    targets.push(Goal::faster(12.0).judge(
        "uniform-1m wide, the flat scan against the scalar loop",
        found,
    ));
    targets.extend(MILLIONS.iter().map(|scene| {
        Goal::at_most(60.0, Unit::Bytes).judge(
            format!("{scene}, bytes an object"),
            report.value("memory", scene, OURS),
        )
    }));
    targets
}

pub(super) fn edits(report: Lookup) -> Vec<Target> {
    let mut targets = against_peers(
        report,
        "edits",
        &[
            ("build", &[OBVHS, PARRY], Goal::faster(2.2)),
            ("rebuild", &[OBVHS], Goal::faster(2.2)),
            ("1% step", ALL, Goal::faster(4.0)),
            ("10% step", ALL, Goal::faster(2.0)),
            ("100% step", ALL, Goal::faster(2.5)),
            ("1% teleport", ALL, Goal::faster(4.0)),
            ("1% remove and insert", ALL, Goal::faster(4.0)),
        ],
    );
    targets.extend(MILLIONS.iter().map(|scene| {
        let found = report.ratio("edits", &format!("{scene} build"), &[OURS], TWO_THREADS);
        Goal::at_least(1.4).judge(format!("{scene} build, two threads against one"), found)
    }));
    let growth =
        |columns: &[&str]| growth(report, "scaling", ["uniform-100k", "uniform-10m"], columns);
    let works = ["rebuild", "1% step", "10% step", "100% step", "1% teleport"];
    targets.push(LEVEL.judge("time an object, at 10 million over 100,000", growth(&works)));
    targets.push(LEVEL.judge(
        "memory an object, at 10 million over 100,000",
        growth(&["memory"]),
    ));
    targets
}

pub(super) fn churn(report: Lookup) -> Vec<Target> {
    type Of = fn(&Row) -> Found<f64>;
    let figures: [(&str, Goal, Of); 3] = [
        (
            "a cull over a fresh tree's",
            Goal::at_most(1.3, Unit::Ratio),
            |row| ratio(row, &["a cull"], "if fresh"),
        ),
        ("bytes an object", Goal::at_most(64.0, Unit::Bytes), |row| {
            value(row, "an object")
        }),
        (
            "the slowest frame over the median",
            Goal::at_most(3.0, Unit::Ratio),
            |row| ratio(row, &["slowest frame"], "median frame"),
        ),
    ];
    let at_count = |(name, count): (&'static str, usize)| {
        figures.map(|(figure, goal, of)| {
            let rows = report.rows("churn", |row| Pick::count_in(row) == Some(count));
            let found = rows.and_then(|rows| {
                worst(rows.iter().map(|row| (row.name.clone(), of(row))), identity)
            });
            goal.judge(format!("churn of {name}, {figure}"), found)
        })
    };
    [("100,000", 100_000), ("a million", 1_000_000)]
        .into_iter()
        .flat_map(at_count)
        .collect()
}

pub(super) fn queries(report: Lookup) -> Vec<Target> {
    // The tuned obvhs has no rays and no pairs.
    let both = &[OBVHS, PARRY][..];
    against_peers(
        report,
        "queries",
        &[
            ("box of 100", ALL, Goal::faster(2.0)),
            ("sphere of 100", ALL, Goal::faster(2.0)),
            ("box of 10k", ALL, Goal::faster(5.0)),
            ("sphere of 10k", ALL, Goal::faster(5.0)),
            ("scattered rays", both, NO_SLOWER),
            ("fanned rays", both, NO_SLOWER),
            ("all pairs", both, NO_SLOWER),
        ],
    )
}

/// Each kind of work on both millions, against the fastest of its peers.
fn against_peers(report: Lookup, table: &str, works: &[(&str, &[&str], Goal)]) -> Vec<Target> {
    let on_both = |&(work, peers, goal): &(&str, &[&str], Goal)| {
        let rows = MILLIONS.iter().map(|scene| format!("{scene} {work}"));
        Vec::from_iter(rows.map(|row| {
            goal.judge(
                format!("{row}, against the best peer"),
                report.ratio(table, &row, peers, OURS),
            )
        }))
    };
    works.iter().flat_map(on_both).collect()
}
