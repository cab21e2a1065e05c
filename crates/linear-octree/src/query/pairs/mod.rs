//! Objects that overlap one another.

#[cfg(feature = "rayon")]
mod parallel;

use std::fmt;
use std::ops::{ControlFlow, Deref};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::kernel::{self, Scope, Task};
use super::{QueryError, visit_each};
use crate::Octree;

/// Asks for the pairs of objects whose boxes touch.
///
/// ```
/// use linear_octree::{Aabb, Octree, PairQuery, Pairs};
///
/// let cube = |x| Aabb::new([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]);
/// let tree = Octree::from_boxes(&[cube(0.0), cube(5.0), cube(1.0)])?;
/// let mut pairs = Pairs::new();
/// tree.find_pairs(&PairQuery::new(), &mut pairs)?;
/// assert_eq!(pairs[..], [[0, 2]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PairQuery {
    layers: Option<u32>,
    limit: usize,
}

impl PairQuery {
    /// Asks for every pair.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            layers: None,
            limit: 1 << 26,
        }
    }

    /// Pairs only the objects that are on one of the layers in `mask`.
    #[must_use]
    pub const fn with_layers(mut self, mask: u32) -> Self {
        self.layers = Some(mask);
        self
    }

    /// Sets the most pairs that may be stored, from the default of 2<sup>26</sup>, or 512 MiB.
    ///
    /// Their number can grow as the square of the objects': 100,000 on one spot would fill 40 GB.
    /// A visitor stores nothing, and has no limit.
    #[must_use]
    pub const fn at_most(mut self, pairs: usize) -> Self {
        self.limit = pairs;
        self
    }
}

impl Default for PairQuery {
    fn default() -> Self {
        Self::new()
    }
}

/// A reusable list of pairs of ids, the lesser of each first. It derefs to `[[u32; 2]]`.
#[derive(Clone, Default)]
pub struct Pairs {
    found: Vec<[u32; 2]>,
    #[cfg(feature = "rayon")]
    scratch: parallel::Scratch,
}

impl Pairs {
    /// An empty list, which has allocated nothing yet.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }
}

impl Deref for Pairs {
    type Target = [[u32; 2]];

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.found
    }
}

impl AsRef<[[u32; 2]]> for Pairs {
    fn as_ref(&self) -> &[[u32; 2]] {
        self
    }
}

impl<'a> IntoIterator for &'a Pairs {
    type Item = &'a [u32; 2];
    type IntoIter = std::slice::Iter<'a, [u32; 2]>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Debug for Pairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.found.fmt(f)
    }
}

impl Octree {
    /// Replaces `pairs` with exactly the pairs of objects that touch, each once.
    ///
    /// The same tree and query give the same order. Nothing is allocated, but to grow `pairs`.
    ///
    /// # Errors
    /// There are more than [`PairQuery::at_most`] allows. `pairs` is then empty.
    pub fn find_pairs(&self, query: &PairQuery, pairs: &mut Pairs) -> Result<(), QueryError> {
        pairs.found.clear();
        let Some(scope) = Scope::new(self, query.layers) else {
            return Ok(());
        };
        let quota = Quota::new(query);
        quota.collect(&scope, &[Task::Everything], &mut pairs.found);
        quota.check().inspect_err(|_| pairs.found.clear())
    }

    /// Shows `visitor` the pairs that [`Octree::find_pairs`] would give, in that order, until it
    /// breaks.
    pub fn visit_pairs<B>(
        &self,
        query: &PairQuery,
        visitor: impl FnMut([u32; 2]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Some(scope) = Scope::new(self, query.layers) else {
            return ControlFlow::Continue(());
        };
        visit_each(visitor, |sink| {
            kernel::join(&scope, &[Task::Everything], sink)
        })
    }
}

/// Counts the pairs that all threads have found, against the limit.
struct Quota {
    limit: usize,
    found: AtomicUsize,
}

impl Quota {
    fn new(query: &PairQuery) -> Self {
        Self {
            limit: query.limit,
            found: AtomicUsize::new(0),
        }
    }

    /// Appends the pairs of `tasks`, or gives up once there are too many.
    fn collect(&self, scope: &Scope<'_>, tasks: &[Task], out: &mut Vec<[u32; 2]>) {
        let _ = kernel::join(scope, tasks, &mut |batch| {
            if self.found.fetch_add(batch.len(), Ordering::Relaxed) + batch.len() > self.limit {
                return ControlFlow::Break(());
            }
            out.extend_from_slice(batch);
            ControlFlow::Continue(())
        });
    }

    fn check(self) -> Result<(), QueryError> {
        if self.found.into_inner() <= self.limit {
            Ok(())
        } else {
            Err(QueryError::TooManyPairs { limit: self.limit })
        }
    }
}
