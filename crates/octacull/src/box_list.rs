//! Boxes with no tree.

use std::fmt;

use linear_octree::layout::{Padded, check_box, check_count, is_bounded};

use crate::kernel::{BATCH_BLOCKS, BLOCK_SLOTS, Block};
use crate::{Aabb, IndexError};

/// A flat list of boxes, which a [`Culler`](crate::Culler) scans from end to end.
///
/// It keeps exactly the boxes that an [`Octree`](crate::Octree) would. A cull costs far more, but
/// refilling costs only a copy, so it suits objects that all move every frame.
#[derive(Clone, Default)]
pub struct BoxList {
    /// The box of id `i` is in slot `i`, counted across blocks, unless it is unbounded.
    pub(crate) blocks: Vec<Block>,
    pub(crate) unbounded: Vec<(u32, Aabb)>,
    len: usize,
}

impl BoxList {
    /// Makes a list whose ids are the slice's indexes.
    ///
    /// # Errors
    /// A box has a NaN or its min above its max, or there are more than 2<sup>28</sup>.
    pub fn from_boxes(boxes: &[Aabb]) -> Result<Self, IndexError> {
        let mut list = Self::default();
        list.refill(boxes)?;
        Ok(list)
    }

    /// Replaces the list's boxes, reusing its memory.
    ///
    /// # Errors
    /// As [`BoxList::from_boxes`]. The list is then as it was.
    pub fn refill(&mut self, boxes: &[Aabb]) -> Result<(), IndexError> {
        check_count(boxes.len())?;
        (0..)
            .zip(boxes)
            .try_for_each(|(id, aabb)| check_box(id, aabb))?;

        self.len = boxes.len();
        self.unbounded.clear();
        self.blocks.clear();
        let blocks = boxes
            .len()
            .div_ceil(BLOCK_SLOTS)
            .next_multiple_of(BATCH_BLOCKS);
        self.blocks.resize(blocks, Block::EMPTY);
        for (index, aabb) in boxes.iter().enumerate() {
            if is_bounded(aabb) {
                self.blocks[index / BLOCK_SLOTS].set(index % BLOCK_SLOTS, Padded::new(aabb));
            } else {
                self.unbounded.push((index as u32, *aabb));
            }
        }
        Ok(())
    }

    /// The number of boxes.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no boxes.
    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl fmt::Debug for BoxList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoxList")
            .field("len", &self.len)
            .finish_non_exhaustive()
    }
}
