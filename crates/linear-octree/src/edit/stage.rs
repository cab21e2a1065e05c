//! Holding an update's moves back until all have been checked.

use crate::error::{MAX_OBJECTS, check_box};
use crate::page::PAGE_SLOTS;
use crate::places::Place;
use crate::{Aabb, IndexError, Octree};

/// So that a small tree does not stop every few moves to drop the superseded ones.
const SPARE_MOVES: usize = 1024;

impl Octree {
    /// Fills `scratch.staged`. Its memory follows the objects, however often their ids recur.
    pub(super) fn stage(
        &mut self,
        moves: impl IntoIterator<Item = (u32, Aabb)>,
    ) -> Result<(), IndexError> {
        let moves = moves.into_iter();
        if moves.size_hint().0 > MAX_OBJECTS {
            return Err(IndexError::TooManyMoves);
        }
        self.scratch.staged.clear();
        let rooms = (
            self.scratch.staged.capacity(),
            self.scratch.listed.capacity(),
        );
        let most_staged = 2 * self.len + SPARE_MOVES;
        let stage = |(count, (id, aabb))| {
            if count == MAX_OBJECTS {
                return Err(IndexError::TooManyMoves);
            }
            check_box(id, &aabb)?;
            let place = self
                .places
                .get_packed(id)
                .ok_or(IndexError::AbsentId { id })?;
            if self.scratch.staged.len() == most_staged {
                self.drop_superseded();
            }
            self.scratch.staged.push((place, aabb));
            Ok(())
        };
        let staged = moves.enumerate().try_for_each(stage);
        staged.inspect_err(|_| {
            self.scratch.staged.clear();
            self.scratch.staged.shrink_to(rooms.0);
            self.scratch.listed.shrink_to(rooms.1);
        })
    }

    /// Keeps only the last staged move of each object.
    #[cold]
    fn drop_superseded(&mut self) {
        let slots = self.pages.len() * PAGE_SLOTS;
        let (staged, seen) = (&mut self.scratch.staged, &mut self.scratch.listed);
        seen.clear();
        seen.resize((slots + self.unbounded.len()).div_ceil(32), 0);
        staged.reverse();
        staged.retain(|(place, _)| {
            let at = match place.unpack() {
                Place::Page { page, slot } => page as usize * PAGE_SLOTS + slot,
                Place::Unbounded { index } => slots + index,
            };
            let (word, bit) = (&mut seen[at / 32], 1 << (at % 32));
            let is_last = *word & bit == 0;
            *word |= bit;
            is_last
        });
        staged.reverse();
        seen.clear();
    }
}
