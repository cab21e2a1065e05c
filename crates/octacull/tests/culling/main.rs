//! The culler, through its public API.

mod allocation;
mod cases;
mod culler;
mod errors;
mod references;
mod support;
