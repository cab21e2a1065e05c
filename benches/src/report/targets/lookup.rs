//! Finds a target's figure in a report, or the reason that it is not there.

use crate::report::{Report, Row};

pub(super) struct Measured {
    pub(super) value: f64,
    pub(super) worst: Option<String>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Unmeasured {
    #[error("its section was not run")]
    NotRun,
    #[error("the run had no such row; --size long has them all")]
    NoRow,
    #[error("the run had no \"{0}\"")]
    NoColumn(String),
    #[error("{0}: {1}")]
    Missing(String, String),
}

pub(super) type Found<T = Measured> = Result<T, Unmeasured>;

impl From<f64> for Measured {
    fn from(value: f64) -> Self {
        Self { value, worst: None }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Lookup<'a>(pub(super) &'a Report);

impl<'a> Lookup<'a> {
    pub(super) fn has_avx512(self) -> bool {
        self.0.machine.simd == octacull::SimdLevel::Avx512.name()
    }

    /// At least one.
    pub(super) fn rows(self, table: &str, is_wanted: impl Fn(&str) -> bool) -> Found<Vec<&'a Row>> {
        let all = &self.0.table(table).ok_or(Unmeasured::NotRun)?.rows;
        let rows = Vec::from_iter(all.iter().filter(|row| is_wanted(&row.name)));
        if rows.is_empty() {
            all.iter()
                .filter(|row| row.best("maps").is_some())
                .try_for_each(|row| value(row, "maps").map(drop))?;
            return Err(Unmeasured::NoRow);
        }
        Ok(rows)
    }

    pub(super) fn row(self, table: &str, name: &str) -> Found<&'a Row> {
        Ok(self.rows(table, |row| row == name)?[0])
    }

    pub(super) fn value(self, table: &str, row: &str, column: &str) -> Found {
        Ok(value(self.row(table, row)?, column)?.into())
    }

    /// The least of some columns, over another.
    pub(super) fn ratio(self, table: &str, row: &str, columns: &[&str], over: &str) -> Found {
        Ok(ratio(self.row(table, row)?, columns, over)?.into())
    }
}

pub(super) fn value(row: &Row, column: &str) -> Found<f64> {
    let figure = row
        .best(column)
        .ok_or_else(|| Unmeasured::NoColumn(column.into()))?;
    let why = || {
        figure
            .missing
            .clone()
            .unwrap_or("there was nothing to count".into())
    };
    figure
        .value
        .ok_or_else(|| Unmeasured::Missing(column.into(), why()))
}

pub(super) fn ratio(row: &Row, columns: &[&str], over: &str) -> Found<f64> {
    let least = columns
        .iter()
        .try_fold(f64::INFINITY, |least, it| Ok(value(row, it)?.min(least)));
    Ok(least? / value(row, over)?)
}

/// The worst of some named figures, by `order`: the greater is the worse.
pub(super) fn worst(
    figures: impl IntoIterator<Item = (String, Found<f64>)>,
    order: fn(f64) -> f64,
) -> Found {
    let figures = figures.into_iter().map(|(name, value)| {
        Ok(Measured {
            value: value?,
            worst: Some(name),
        })
    });
    let figures = figures.collect::<Found<Vec<_>>>()?.into_iter();
    figures
        .max_by(|a, b| order(a.value).total_cmp(&order(b.value)))
        .ok_or(Unmeasured::NoRow)
}
