//! The bulk build: sort by key, cut into pages, then gather each level into nodes.

use std::ops::Range;

use crate::error::{MAX_OBJECTS, check_box, check_count};
use crate::key::{Key, SizeClasses};
use crate::node::{FANOUT, NODE_FILL, Node, PageLink};
use crate::padded::{Padded, is_bounded};
use crate::page::{PAGE_FILL, PageArena};
use crate::{Aabb, Error, Octree, cut};

/// The finished pages or nodes of one level in key order, as their parents will hold them.
#[derive(Default)]
struct Level {
    separators: Vec<Key>,
    links: Vec<u32>,
    bounds: Vec<Padded>,
}

impl Level {
    fn push(&mut self, separator: Key, link: u32, bounds: Padded) {
        self.separators.push(separator);
        self.links.push(link);
        self.bounds.push(bounds);
    }
}

impl Octree {
    /// Builds a tree whose ids are the slice's indexes.
    ///
    /// # Errors
    /// A box has a NaN or its min above its max, or there are more than 2<sup>28</sup>.
    pub fn from_boxes(boxes: &[Aabb]) -> Result<Self, Error> {
        Self::build(boxes, |index| index)
    }

    /// Builds a tree from `(id, box)` pairs. Ids need not be dense or in order.
    ///
    /// # Errors
    /// An id is repeated, or as [`Octree::from_boxes`].
    pub fn from_pairs(pairs: impl IntoIterator<Item = (u32, Aabb)>) -> Result<Self, Error> {
        // One past the limit is enough to refuse an endless iterator that does not say so.
        let pairs = pairs.into_iter();
        check_count(pairs.size_hint().0)?;
        let mut pairs: Vec<_> = pairs.take(MAX_OBJECTS + 1).collect();
        check_count(pairs.len())?;
        pairs.sort_unstable_by_key(|&(id, _)| id);
        let (ids, boxes): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        if let Some(twins) = ids.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::RepeatedId { id: twins[0] });
        }
        Self::build(&boxes, |index| ids[index as usize])
    }

    /// `id_of` must rise with the index. Then an index can stand in for the id while keys are
    /// sorted, and leads from each key back to its box.
    fn build(boxes: &[Aabb], id_of: impl Fn(u32) -> u32) -> Result<Self, Error> {
        check_count(boxes.len())?;
        let classes = SizeClasses::fitted_to(boxes);
        let mut keys = Vec::with_capacity(boxes.len());
        let mut unbounded = Vec::new();
        for (index, aabb) in (0..).zip(boxes) {
            check_box(id_of(index), aabb)?;
            if is_bounded(aabb) {
                keys.push(Key::new(aabb, index, classes));
            } else {
                unbounded.push((id_of(index), *aabb));
            }
        }
        keys.sort_unstable();

        let mut tree = Self {
            pages: PageArena::default(),
            nodes: Vec::new(),
            separators: Vec::new(),
            root: 0,
            height: 1,
            unbounded,
            classes,
            len: boxes.len(),
        };
        let mut level = tree.add_pages(&keys, boxes, id_of);
        while level.links.len() > FANOUT {
            level = tree.add_parents(&level);
            tree.height += 1;
        }
        (tree.root, _) = tree.add_node(&level, 0..level.links.len());
        tree.nodes.shrink_to_fit();
        tree.separators.shrink_to_fit();
        Ok(tree)
    }

    fn add_pages(&mut self, keys: &[Key], boxes: &[Aabb], id_of: impl Fn(u32) -> u32) -> Level {
        let true_key = |at: usize| keys[at].with_id(id_of(keys[at].id()));
        let mut level = Level::default();
        for run in cut::runs(keys, PAGE_FILL) {
            let object = |key: &Key| (id_of(key.id()), boxes[key.id() as usize]);
            let (index, bounds) = self.pages.push(keys[run.clone()].iter().map(object));
            let separator = match run.start {
                0 => Key::MIN,
                start => Key::border(true_key(start - 1), true_key(start)),
            };
            level.push(separator, PageLink::new(index, run.len()).0, bounds);
        }
        level
    }

    fn add_parents(&mut self, children: &Level) -> Level {
        let mut parents = Level::default();
        for run in cut::runs(&children.separators, NODE_FILL) {
            let separator = children.separators[run.start];
            let (index, bounds) = self.add_node(children, run);
            parents.push(separator, index, bounds);
        }
        parents
    }

    /// Returns the new node's index and the box around its children.
    fn add_node(&mut self, children: &Level, run: Range<usize>) -> (u32, Padded) {
        let mut node = Node {
            len: run.len() as u32,
            ..Node::default()
        };
        let mut separators = [Key::MIN; FANOUT];
        let mut union = Padded::EMPTY;
        for (slot, child) in run.enumerate() {
            node.bounds.set(slot, children.bounds[child]);
            node.links[slot] = children.links[child];
            separators[slot] = children.separators[child];
            union = union.union(children.bounds[child]);
        }
        self.nodes.push(node);
        self.separators.push(separators);
        (self.nodes.len() as u32 - 1, union)
    }
}
