//! The draw states in use, each under a small number, so that a queue can count instead of compare.

use std::collections::HashMap;
use std::ops::Index;

use super::DrawState;

/// A state's place in a [`StateTable`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct StateNumber(u32);

impl StateNumber {
    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    state: DrawState,
    users: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StateTable {
    entries: Vec<Entry>,
    free: Vec<StateNumber>,
    numbers: HashMap<DrawState, StateNumber>,
}

impl StateTable {
    /// Every number is below this.
    pub(super) fn bound(&self) -> usize {
        self.entries.len()
    }

    /// The state's number, which holds until it is released as often as it was acquired.
    pub(crate) fn acquire(&mut self, state: DrawState) -> StateNumber {
        let number = match self.numbers.get(&state) {
            Some(&number) => number,
            None => self.add(state),
        };
        self.entries[number.index()].users += 1;
        number
    }

    pub(crate) fn release(&mut self, number: StateNumber) {
        let entry = &mut self.entries[number.index()];
        entry.users -= 1;
        if entry.users == 0 {
            self.numbers.remove(&entry.state);
            self.free.push(number);
        }
    }

    fn add(&mut self, state: DrawState) -> StateNumber {
        let number = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Entry::default());
            // A map that is never over half full sweeps out its removed keys without allocating.
            self.numbers.reserve(self.entries.len() + 1);
            StateNumber(self.entries.len() as u32 - 1)
        });
        self.entries[number.index()].state = state;
        self.numbers.insert(state, number);
        number
    }
}

impl Index<StateNumber> for StateTable {
    type Output = DrawState;

    #[inline]
    fn index(&self, number: StateNumber) -> &DrawState {
        &self.entries[number.index()].state
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_that_nobody_uses_leaves_no_trace() {
        let mut table = StateTable::default();
        let [first, second] = [(); 2].map(|()| table.acquire(DrawState::default()));
        assert_eq!(first, second);
        table.release(first);
        for material in 1..1000 {
            let number = table.acquire(DrawState::new(material, 0));
            assert_eq!(table[number].material(), material);
            table.release(number);
        }
        assert_eq!((table[second], table.bound()), (DrawState::default(), 2));
    }
}
