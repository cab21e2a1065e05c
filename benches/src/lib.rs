//! The comparison of octacull with its peers. `docs/benchmarks.md` is its manual.
//!
//! Each of the `sections` puts `contenders` on a `stage`, holds their answers to the oracle's, times
//! them in a `race`, and adds rows to the `report`. All output is made from that report.

mod contenders;
mod engines;
mod heap;
mod options;
mod progress;
mod race;
mod report;
mod room;
mod run;
mod sections;
mod sight;
mod stage;

pub use heap::Metered;
pub use run::main;
pub use stage::{aabbs_of, views_of};
