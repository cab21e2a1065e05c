//! The kinds of work that are compared. Each checks its contenders' answers before it times them.

mod edits;
mod frustum;

use std::fmt;

use anyhow::Result;
use clap::ValueEnum;

use crate::run::Run;

/// The scenes on which most is measured.
const MILLIONS: &[&str] = &["uniform-1m", "city-1m"];

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Section {
    /// One view at a time, against every peer; and their memory
    Frustum,
    /// Builds, steps and teleports
    Edits,
    /// Edits, a camera and four cascades; and what filters cost
    Frame,
    /// A thousand frames of edits, and the tree that they leave
    Churn,
    /// Edits, from 100,000 objects to 10 million
    Scaling,
    /// Quake 3 maps against Irrlicht: load, build, cull and triangles
    Maps,
    /// Loading generated maps of growing size
    Loading,
    /// What is kept and wrongly hidden, on maps and in streets
    Occlusion,
}

impl Section {
    pub(crate) fn measure(self, run: &mut Run) -> Result<()> {
        match self {
            Self::Frustum => frustum::measure(run),
            Self::Edits => edits::measure(run),
            Self::Churn => edits::churn(run),
            Self::Scaling => edits::scaling(run),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
