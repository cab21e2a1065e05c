//! Every target, by subject.

mod index;
mod scenes;

use std::convert::identity;

use super::lookup::{Found, Lookup, value, worst};
use super::{Goal, Target};
use crate::contenders::Team;
use index::{churn, edits, frustum, queries};
use scenes::{frames, maps, occlusion};

const OURS: &str = Team::Octacull.name();
const FLAT: &str = Team::FlatScan.name();
const OGRE: &str = Team::Ogre.name();
const TWO_THREADS: &str = "on 2 threads";

const NO_SLOWER: Goal = Goal::at_least(1.0);

pub(super) fn all(report: Lookup) -> Vec<Target> {
    let subjects = [frustum, edits, churn, queries, frames, maps, occlusion];
    subjects
        .into_iter()
        .flat_map(|subject| subject(report))
        .collect()
}

/// By how much the worst of some columns grows from one row to another.
fn growth(report: Lookup, table: &str, [small, large]: [&str; 2], columns: &[&str]) -> Found {
    let (small, large) = (report.row(table, small)?, report.row(table, large)?);
    let growth = |column: &str| Ok(value(large, column)? / value(small, column)?);
    let mut found = worst(
        columns
            .iter()
            .map(|&column| (column.to_owned(), growth(column))),
        identity,
    )?;
    found.worst.take_if(|_| columns.len() == 1);
    Ok(found)
}
