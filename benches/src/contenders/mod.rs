//! The cullers that are compared. Each owns its copy of the scene, so that none warms the cache for
//! another, and writes the visible ids into a buffer that it reuses.

mod avx2;
mod bvh;
pub(crate) mod obvhs;
mod ours;
pub(crate) mod parry;
mod plain;
mod region;
mod tuned;
mod volume;

use std::fmt;
use std::hint::black_box;
use std::sync::LazyLock;

use anyhow::Result;
use clap::ValueEnum;
use octacull_reference::Bounds;

use crate::race::{Seconds, try_time};
use crate::sight::{Leeway, Sight};

pub(crate) use self::bvh::BvhCrate;
pub(crate) use avx2::at_best;
pub(crate) use ours::Ours;
pub(crate) use plain::{Floor, Naive, OgreStyle, ScalarLoop};
pub(crate) use region::{Corners, Found, Region, Search};
pub(crate) use tuned::{Movable, Tuned};
pub(crate) use volume::Volume;

/// Whose code a contender is. A team enters with each setting that could be its best.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Team {
    Octacull,
    Floor,
    FlatScan,
    TunedObvhs,
    Obvhs,
    Parry3d,
    Bvh,
    Ogre,
    OgreStyle,
    NaiveOctree,
    ScalarLoop,
    Irrlicht,
}

impl Team {
    /// As the tables have it.
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Octacull => "octacull",
            Self::Floor => "floor",
            Self::FlatScan => "flat scan",
            Self::TunedObvhs => "tuned obvhs",
            Self::Obvhs => "obvhs",
            Self::Parry3d => "parry3d",
            Self::Bvh => "bvh",
            Self::Ogre => "Ogre",
            Self::OgreStyle => "Ogre-style",
            Self::NaiveOctree => "naive octree",
            Self::ScalarLoop => "scalar loop",
            Self::Irrlicht => "Irrlicht",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::value_variants()
            .iter()
            .copied()
            .find(|team| team.name() == name)
    }

    pub(crate) fn leeway(self) -> Leeway {
        match self {
            Self::Octacull | Self::FlatScan => Leeway::Promise,
            Self::Ogre => Leeway::FarPlane,
            _ => Leeway::Rounding,
        }
    }
}

impl fmt::Display for Team {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What a contender finds in the caches when a view begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Caches {
    /// What its last view left there.
    Kept,
    /// None of its own: [`FLUSH_BYTES`] have passed through, as in the rest of a game's frame.
    Flushed,
}

pub(crate) const FLUSH_BYTES: usize = 96 << 20;

pub(crate) trait Contender {
    fn cull(&mut self, sight: &Sight) -> Result<&[u32]>;

    /// The mean time for a view, over one pass.
    fn pass(&mut self, sights: &[Sight], caches: Caches) -> Result<Seconds> {
        let mut cull = |sight| self.cull(sight).map(|ids| _ = black_box(ids));
        let total = match caches {
            Caches::Kept => try_time(|| sights.iter().try_for_each(cull)),
            Caches::Flushed => {
                let flushed = sights.iter().inspect(|_| flush_caches());
                flushed.map(|sight| try_time(|| cull(sight))).sum()
            }
        };
        Ok(total? / sights.len() as f64)
    }

    /// Lets it suit itself to views like these, off the clock. Returns the setting that it chose.
    fn tune(&mut self, _: &[Sight]) -> Result<Option<String>> {
        Ok(None)
    }

    /// Holds it to the oracle's answers.
    fn check(&mut self, boxes: &[Bounds], sights: &[Sight], leeway: Leeway) -> Result<()> {
        (sights.iter())
            .try_for_each(|sight| sight.check(boxes, self.cull(sight)?, leeway).map(drop))
    }
}

fn flush_caches() {
    static LINES: LazyLock<Vec<[u8; 64]>> = LazyLock::new(|| vec![[1; 64]; FLUSH_BYTES / 64]);
    black_box(black_box(&*LINES).iter().fold(0, |sum, line| sum ^ line[0]));
}
