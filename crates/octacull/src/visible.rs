use std::ops::Deref;
use std::{fmt, slice};

use crate::kernel::List;

/// The ids that one view keeps, each once. It derefs to `[u32]`.
#[derive(Clone)]
pub struct Visible {
    pub(crate) ids: List<u32>,
}

impl Visible {
    pub(crate) fn new() -> Self {
        Self {
            ids: List::default(),
        }
    }
}

impl Deref for Visible {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        &self.ids
    }
}

impl AsRef<[u32]> for Visible {
    fn as_ref(&self) -> &[u32] {
        self
    }
}

impl<'a> IntoIterator for &'a Visible {
    type Item = &'a u32;
    type IntoIter = slice::Iter<'a, u32>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Debug for Visible {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}
