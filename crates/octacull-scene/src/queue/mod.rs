//! The render queue.
