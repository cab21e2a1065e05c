//! Every box against every plane: what a culler must keep, what it must drop, and what it may.
//!
//! The arithmetic is `f64`, whose error is some 2^-29 of the `f32` rounding that is being judged.

use std::mem;

use crate::bounds::{Bounds, Region};
use crate::plane::{Plane, distance, normal, roundoff};

/// How far outside a plane a kept box may lie, in units of [`roundoff`].
const TOLERANCE: f64 = 32.0;

/// What a culler owes one box, from the most visible to the least.
///
/// A box is judged against a plane (n, d) by its best corner p, the one furthest along n.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// On or inside every plane: it must be kept.
    Visible,
    /// Outside, but by so little that either answer is right.
    Borderline,
    /// Outside some plane by more than 32 x 2^-24 x (|nx px| + |ny py| + |nz pz| + |d|): it must
    /// be dropped.
    Hidden,
}

/// The first thing wrong with a culler's answer.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Mismatch {
    /// A [`Verdict::Visible`] box is missing.
    #[error("box {id} is visible but was dropped: {bounds:?}")]
    Dropped {
        /// The box's index.
        id: u32,
        /// The box.
        bounds: Bounds,
    },
    /// A [`Verdict::Hidden`] box is there.
    #[error("box {id} is hidden but was kept: {bounds:?} is outside the plane {plane:?}")]
    Kept {
        /// The box's index.
        id: u32,
        /// The box.
        bounds: Bounds,
        /// The first plane that hides it.
        plane: Plane,
    },
    /// An id is there more than once.
    #[error("id {0} was returned more than once")]
    Repeated(u32),
    /// An id is not the index of a box.
    #[error("id {0} was returned, but there is no such box")]
    Unknown(u32),
}

/// The worst verdict that any of the planes gives the box.
#[must_use]
pub fn judge(bounds: &Bounds, planes: &[Plane]) -> Verdict {
    let verdicts = planes.iter().map(|plane| judge_by(bounds, plane));
    verdicts.max().unwrap_or(Verdict::Visible)
}

/// The indexes of the [`Verdict::Visible`] boxes, ascending.
#[must_use]
pub fn visible(boxes: &[Bounds], planes: &[Plane]) -> Vec<u32> {
    let passes = |bounds, plane| judge_by(bounds, plane) == Verdict::Visible;
    (0..)
        .zip(boxes)
        .filter(|(_, bounds)| planes.iter().all(|plane| passes(bounds, plane)))
        .map(|(id, _)| id)
        .collect()
}

/// Checks a culler's answer: indexes into `boxes`, in any order.
///
/// # Errors
///
/// If a visible box is missing, a hidden one is kept, or an id is repeated or unknown.
pub fn check(boxes: &[Bounds], planes: &[Plane], ids: &[u32]) -> Result<(), Mismatch> {
    let mut kept = vec![false; boxes.len()];
    for &id in ids {
        let seen = kept.get_mut(id as usize).ok_or(Mismatch::Unknown(id))?;
        if mem::replace(seen, true) {
            return Err(Mismatch::Repeated(id));
        }
    }

    for ((id, &bounds), kept) in (0..).zip(boxes).zip(kept) {
        let hides = |plane: &&Plane| judge_by(&bounds, plane) == Verdict::Hidden;
        if kept && let Some(&plane) = planes.iter().find(hides) {
            return Err(Mismatch::Kept { id, bounds, plane });
        }
        if !kept && judge(&bounds, planes) == Verdict::Visible {
            return Err(Mismatch::Dropped { id, bounds });
        }
    }
    Ok(())
}

fn judge_by(bounds: &Bounds, plane: &Plane) -> Verdict {
    let best = Region::from(*bounds).corner_towards(normal(plane));
    let distance = distance(plane, best);
    if distance >= 0.0 {
        Verdict::Visible
    } else if -distance > TOLERANCE * roundoff(plane, best) {
        Verdict::Hidden
    } else {
        Verdict::Borderline
    }
}
