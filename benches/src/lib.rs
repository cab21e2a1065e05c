//! What the benchmarks share: the workloads, the contenders, and a fair way to race them.

pub mod contenders;
pub mod driver;
pub mod race;
pub mod turns;
pub mod workload;
