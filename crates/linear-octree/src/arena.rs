//! Storage that grows without moving what it holds.

use std::array;
use std::ops::{Index, IndexMut};

const CHUNK: usize = 16;

/// An array in chunks. Growing one big `Vec` instead would copy the whole tree within one frame.
#[derive(Clone, Debug, Default)]
pub struct Arena<T> {
    chunks: Vec<Box<[T; CHUNK]>>,
    len: u32,
}

impl<T: Default> Arena<T> {
    /// Adds a default item, and returns its index.
    pub(crate) fn allocate(&mut self) -> u32 {
        if self.len() == self.chunks.len() * CHUNK {
            self.chunks.push(Box::new(array::from_fn(|_| T::default())));
        }
        self.len += 1;
        self.len - 1
    }
}

impl<T> Arena<T> {
    pub(crate) fn len(&self) -> usize {
        self.len as usize
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.chunks.len() * size_of::<[T; CHUNK]>() + self.chunks.capacity() * size_of::<Box<T>>()
    }
}

impl<T> Index<u32> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.chunks[index as usize / CHUNK][index as usize % CHUNK]
    }
}

impl<T> IndexMut<u32> for Arena<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.chunks[index as usize / CHUNK][index as usize % CHUNK]
    }
}
