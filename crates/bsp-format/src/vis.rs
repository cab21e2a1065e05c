//! The vis lump: which clusters can see which.

use std::borrow::Cow;
use std::fmt;

use crate::error::Fault;
use crate::header::split_pair;

/// A square matrix of bits that says which clusters may be seen from which. It is not symmetric.
#[derive(Clone, PartialEq, Eq)]
pub struct Vis<'a> {
    clusters: usize,
    row_size: usize,
    rows: Cow<'a, [u8]>,
}

impl<'a> Vis<'a> {
    /// Gives none for a map that was compiled without vis.
    pub(crate) fn parse(lump: &'a [u8]) -> Result<Option<Self>, Fault> {
        if lump.is_empty() {
            return Ok(None);
        }
        let (counts, rows) = split_pair(lump).ok_or(Fault::ShortVis(lump.len()))?;
        let [clusters, row_size] = counts.map(i32::from_le_bytes);
        if clusters == 0 {
            return Ok(None);
        }
        let fitted = || {
            let (clusters, row_size) = (
                usize::try_from(clusters).ok()?,
                usize::try_from(row_size).ok()?,
            );
            let rows = rows.get(..clusters.checked_mul(row_size)?)?.into();
            (clusters.div_ceil(8) <= row_size).then_some(Self {
                clusters,
                row_size,
                rows,
            })
        };
        fitted().map(Some).ok_or(Fault::BadVisSize {
            clusters,
            row_size,
            available: rows.len(),
        })
    }

    pub(crate) fn into_owned(self) -> Vis<'static> {
        Vis {
            rows: self.rows.into_owned().into(),
            ..self
        }
    }

    /// The number of rows, and of columns.
    #[must_use]
    pub fn cluster_count(&self) -> usize {
        self.clusters
    }

    /// Whether a camera in cluster `from` may see cluster `to`. False if either does not exist.
    #[inline]
    #[must_use]
    pub fn sees(&self, from: u32, to: u32) -> bool {
        let (from, to) = (from as usize, to as usize);
        from.max(to) < self.clusters
            && self.rows[from * self.row_size + to / 8] >> (to % 8) & 1 != 0
    }
}

impl fmt::Debug for Vis<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vis")
            .field("clusters", &self.clusters)
            .finish_non_exhaustive()
    }
}
