#![doc = include_str!("../README.md")]

mod aabb;
mod build;
mod cut;
mod error;
mod key;
mod node;
mod padded;
mod page;
mod prefetch;
mod query;
mod rows;
mod sketch;
mod tree;
mod validate;

pub use aabb::Aabb;
pub use error::Error;
pub use query::*;
pub use tree::Octree;

/// What `octacull` needs of the tree's insides. Not public API: any release may change it.
#[doc(hidden)]
pub mod layout {
    pub use crate::error::{check_box, check_count};
    pub use crate::node::{FANOUT, Node, PageLink};
    pub use crate::padded::{PADDING, Padded, is_bounded};
    pub use crate::page::{PAGE_SLOTS, Page, Pages};
    pub use crate::prefetch::{prefetch, prefetch_both_ends, prefetch_lines, prefetched};
    pub use crate::rows::{Row, Rows};
    pub use crate::sketch::{Frame, HALF_STEPS, SKETCH_LANES, Sketch};
    pub use crate::tree::Layout;
    pub use crate::validate::{Fault, validate};
}
