//! The bulk build: sort by key, cut into pages, then gather each level into nodes.

use std::{iter, mem};

use crate::error::{MAX_OBJECTS, check_box, check_count};
use crate::key::Key;
use crate::node::{FANOUT, NODE_FILL};
use crate::padded::is_bounded;
use crate::page::{CHUNK_PAGES, PAGE_FILL, PageState};
use crate::places::{Place, Places};
use crate::size::{Census, SizeClasses};
use crate::sort::sort_into;
use crate::tags::Tags;
use crate::threads::Threads;
use crate::tree::{Object, bytes};
use crate::{Aabb, Error, Octree, cut};

/// The objects that are worth a task of their own.
pub(crate) const GRAIN: usize = 1 << 13;

/// A build's work lists.
#[derive(Clone, Debug, Default)]
pub(crate) struct BuildScratch {
    keys: Vec<Key>,
    sorted: Vec<Key>,
    /// Where each run begins, and then where the last ends.
    starts: Vec<usize>,
    /// Those of the level that was made last.
    separators: Vec<Key>,
}

impl BuildScratch {
    pub(crate) fn heap_bytes(&self) -> usize {
        bytes(&self.keys) + bytes(&self.sorted) + bytes(&self.starts) + bytes(&self.separators)
    }
}

impl Octree {
    /// Builds a tree whose ids are the slice's indexes.
    ///
    /// # Errors
    /// A box has a NaN or its min above its max, or there are more than 2<sup>28</sup>.
    pub fn from_boxes(boxes: &[Aabb]) -> Result<Self, Error> {
        Self::built(|tree| tree.rebuild(boxes))
    }

    /// As [`Octree::from_boxes`], on the current rayon pool.
    ///
    /// # Errors
    /// As [`Octree::from_boxes`].
    #[cfg(feature = "rayon")]
    pub fn par_from_boxes(boxes: &[Aabb]) -> Result<Self, Error> {
        Self::built(|tree| tree.par_rebuild(boxes))
    }

    /// Builds a tree from `(id, box)` pairs. Ids need not be dense or in order.
    ///
    /// # Errors
    /// An id is repeated, or as [`Octree::from_boxes`].
    pub fn from_pairs(pairs: impl IntoIterator<Item = (u32, Aabb)>) -> Result<Self, Error> {
        let pairs = pairs.into_iter();
        check_count(pairs.size_hint().0)?;
        let mut objects = Vec::with_capacity(pairs.size_hint().0);
        let mut seen = Places::default();
        for (id, aabb) in pairs.take(MAX_OBJECTS + 1) {
            check_box(id, &aabb)?;
            if seen.get(id).is_some() {
                return Err(Error::RepeatedId { id });
            }
            seen.admit(id, objects.len());
            seen.set(id, Place::Unbounded { index: 0 });
            let tags = Tags::DEFAULT;
            objects.push(Object { id, aabb, tags });
        }
        check_count(objects.len())?;
        Self::built(|tree| {
            tree.build_from_objects(&objects, Threads::One);
            Ok(())
        })
    }

    /// Becomes what [`Octree::from_boxes`] would give, in the memory that the tree already has.
    ///
    /// The sort's buffers, 32 bytes an object, are kept for the next rebuild.
    ///
    /// # Errors
    /// As [`Octree::from_boxes`].
    pub fn rebuild(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        self.build_from_boxes(boxes, Threads::One)
    }

    /// As [`Octree::rebuild`], on the current rayon pool.
    ///
    /// # Errors
    /// As [`Octree::from_boxes`].
    #[cfg(feature = "rayon")]
    pub fn par_rebuild(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        self.build_from_boxes(boxes, Threads::Pool)
    }

    /// Packs the objects as a fresh build would, and frees all spare memory. It takes as long as
    /// a build, and for that time the memory of one.
    pub fn shrink_to_fit(&mut self) {
        let mut objects = Vec::with_capacity(self.len);
        self.list_objects(self.len, &mut objects);
        let level = self.level;
        *self = Self {
            level,
            ..Self::new()
        };
        self.build_from_objects(&objects, Threads::One);
        self.drop_spare_room();
    }

    fn built(build: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<Self, Error> {
        let mut tree = Self::new();
        build(&mut tree)?;
        tree.drop_spare_room();
        Ok(tree)
    }

    fn drop_spare_room(&mut self) {
        self.scratch = Default::default();
        self.nodes.shrink_to_fit();
    }

    /// Appends the `stored` objects that are in the pages and on the unbounded list.
    pub(crate) fn list_objects(&self, stored: usize, objects: &mut Vec<Object>) {
        let mut all = self.iter();
        let places = iter::from_fn(|| all.next_place()).take(stored);
        objects.extend(places.map(|place| self.object_at(place)));
    }

    fn build_from_boxes(&mut self, boxes: &[Aabb], threads: Threads) -> Result<(), Error> {
        check_count(boxes.len())?;
        let threads = threads.only_if(boxes.len() > GRAIN);
        let survey = |first: usize, boxes: &[Aabb]| {
            let mut census = Census::EMPTY;
            for (id, aabb) in (first as u32..).zip(boxes) {
                check_box(id, aabb)?;
                census.count(aabb);
            }
            Ok(census)
        };
        let merge = |left: Result<Census, Error>, right: Result<_, _>| Ok(left?.merge(&right?));
        let census = threads.reduce((0, boxes), 8 * GRAIN, &survey, &merge)?;

        self.clear();
        if let Some(last) = boxes.len().checked_sub(1) {
            self.places.admit(last as u32, boxes.len());
        }
        let entry = |index: usize| (index as u32, &boxes[index]);
        self.lay_out(boxes.len(), entry, census.classes(), threads);
        self.settle(boxes, threads);
        Ok(())
    }

    /// Replaces the tree's objects with valid ones of distinct ids.
    pub(crate) fn build_from_objects(&mut self, objects: &[Object], threads: Threads) {
        let threads = threads.only_if(objects.len() > GRAIN);
        self.clear();
        let mut census = Census::EMPTY;
        objects.iter().for_each(|object| census.count(&object.aabb));
        let ids = objects.iter().map(|object| object.id);
        if let Some(last) = ids.filter(|&id| Places::is_dense(id, objects.len())).max() {
            self.places.admit(last, objects.len());
        }
        let entry = |index: usize| (objects[index].id, &objects[index].aabb);
        self.lay_out(objects.len(), entry, census.classes(), threads);
        for &Object { id, aabb, tags } in objects {
            let place = self.places.get(id).expect("it was just laid out");
            self.set_box_at(place, aabb);
            self.set_tags_at(place, tags);
        }
        self.settle(&[], threads);
    }

    /// Makes the pages and nodes of an empty tree. The pages get their ids, but not their boxes.
    fn lay_out<'a>(
        &mut self,
        len: usize,
        entry: impl Fn(usize) -> (u32, &'a Aabb) + Sync,
        classes: SizeClasses,
        threads: Threads,
    ) {
        (self.len, self.classes) = (len, classes);
        let mut scratch = mem::take(&mut self.scratch.build);
        let BuildScratch { keys, sorted, .. } = &mut scratch;

        Key::resize(keys, len);
        threads.for_parts(keys, GRAIN, |first, keys| {
            for (key, (id, aabb)) in keys.iter_mut().zip((first..len).map(&entry)) {
                *key = match is_bounded(aabb) {
                    true => Key::new(aabb, id, classes),
                    false => Key::MAX,
                };
            }
        });
        if keys.contains(&Key::MAX) {
            let unbounded = (0..len)
                .filter(|&index| keys[index] == Key::MAX)
                .map(&entry);
            self.unbounded
                .extend(unbounded.map(|(id, aabb)| (id, *aabb)));
            self.unbounded.sort_unstable_by_key(|&(id, _)| id);
            self.unbounded_tags
                .resize(self.unbounded.len(), Tags::DEFAULT);
            for (index, &(id, _)) in self.unbounded.iter().enumerate() {
                self.places.set(id, Place::Unbounded { index });
            }
            keys.retain(|&key| key != Key::MAX);
        }
        Key::resize(sorted, keys.len());
        sort_into(keys, sorted, threads);

        self.add_pages(&mut scratch, threads);
        self.add_nodes(&mut scratch);
        self.scratch.build = scratch;
    }

    fn add_pages(&mut self, scratch: &mut BuildScratch, threads: Threads) {
        let BuildScratch {
            sorted: keys,
            starts,
            separators,
            ..
        } = scratch;
        starts.clear();
        separators.clear();
        cut::runs(keys, PAGE_FILL, |run| {
            starts.push(run.start);
            separators.push(cut::separator(keys, &run).unwrap_or(Key::MIN));
        });
        starts.push(keys.len());
        let count = separators.len();
        let keys_of = |page: usize| &keys[starts[page]..starts[page + 1]];

        let Self { pages, places, .. } = self;
        let fill_pages = || {
            pages.resize(count, threads);
            threads.for_parts(&mut pages.chunks, 8, |first, chunks| {
                let end = count.min((first + chunks.len()) * CHUNK_PAGES);
                for index in first * CHUNK_PAGES..end {
                    let page = chunks[index / CHUNK_PAGES - first].page_mut(index as u32);
                    *page.state = PageState::FREE;
                    page.state.len = keys_of(index).len() as u8;
                    iter::zip(page.ids, keys_of(index)).for_each(|(id, key)| *id = key.id());
                }
            });
        };
        let fill_places = || {
            for page in 0..count as u32 {
                for (slot, key) in keys_of(page as usize).iter().enumerate() {
                    places.set(key.id(), Place::Page { page, slot });
                }
            }
        };
        threads.join(fill_places, fill_pages);
        self.scratch.dirty.mark_first(count);
    }

    fn add_nodes(&mut self, scratch: &mut BuildScratch) {
        let BuildScratch {
            starts, separators, ..
        } = scratch;
        // A level's pages or nodes are numbered in a row, from `first`.
        let mut first = 0;
        while separators.len() > FANOUT {
            starts.clear();
            let first_parent = self.nodes.nodes.len() as u32;
            cut::runs(separators, NODE_FILL, |run| {
                starts.push(run.start);
                let (node, children) = (self.nodes.allocate(), first + run.start as u32..);
                self.adopt(node, self.nodes.height, &separators[run], children);
            });
            for (parent, &start) in starts.iter().enumerate() {
                separators[parent] = separators[start];
            }
            separators.truncate(starts.len());
            first = first_parent;
            self.nodes.height += 1;
        }
        self.adopt(self.nodes.root, self.nodes.height, separators, first..);
    }
}
