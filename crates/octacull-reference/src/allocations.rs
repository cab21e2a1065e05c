//! Counting a thread's allocations, for the tests that a steady frame makes none.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// By thread, so that the test harness and the other tests are not counted.
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

/// The system's allocator, counted. A test binary makes it its `#[global_allocator]`.
#[derive(Clone, Copy, Debug)]
pub struct Counting;

// SAFETY: every call goes to `System` unchanged. The default `realloc` goes through `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are those that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// How often this thread has allocated so far.
#[must_use]
pub fn so_far() -> usize {
    ALLOCATIONS.get()
}

/// How often `work` allocates on this thread.
///
/// # Panics
/// [`Counting`] is not the global allocator, so that any count would be zero.
pub fn during(work: impl FnOnce()) -> usize {
    let before = so_far();
    drop(std::hint::black_box(Box::new(0)));
    assert_eq!(so_far(), before + 1, "allocations are not being counted");
    work();
    so_far() - before - 1
}
