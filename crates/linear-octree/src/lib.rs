#![doc = include_str!("../README.md")]

mod aabb;
mod build;
mod cut;
mod edit;
mod error;
mod free_pages;
mod group;
mod home;
mod iter;
mod key;
mod node;
mod node_arena;
mod ones;
mod pack;
mod padded;
mod page;
mod places;
mod prefetch;
mod query;
mod rows;
mod size;
mod sketch;
mod sort;
mod survey;
mod tags;
mod threads;
mod tree;
mod validate;

#[doc(hidden)]
pub mod layout;

pub use aabb::Aabb;
pub use error::IndexError;
pub use iter::Iter;
pub use query::{Hit, PairQuery, Pairs, Query, QueryError, Ray};
pub use tree::Octree;
