//! The calls that cull, and the buffers that they reuse.

use std::fmt;

use crate::kernel::{Backend, Scratch};
use crate::{BoxList, Octree, SimdError, SimdLevel, View, Visible};
use sealed::Boxes;

/// What can be culled: an [`Octree`] or a [`BoxList`]. Other crates cannot implement it.
#[diagnostic::on_unimplemented(
    note = "for a tree or list in a smart pointer or guard, pass `&*it`"
)]
pub trait Cullable: sealed::Sealed {}

impl Cullable for Octree {}
impl Cullable for BoxList {}

/// Leaves the public calls generic in name only, so that the kernels are compiled once, here.
mod sealed {
    use crate::{BoxList, Octree};

    #[derive(Clone, Copy, Debug)]
    pub enum Boxes<'a> {
        Tree(&'a Octree),
        List(&'a BoxList),
    }

    pub trait Sealed {
        fn boxes(&self) -> Boxes<'_>;
    }

    impl Sealed for Octree {
        fn boxes(&self) -> Boxes<'_> {
            Boxes::Tree(self)
        }
    }

    impl Sealed for BoxList {
        fn boxes(&self) -> Boxes<'_> {
            Boxes::List(self)
        }
    }
}

/// Culls, and owns the scratch memory and the results.
///
/// Keep one from frame to frame: its buffers only grow, so a steady frame allocates nothing.
/// It is tied to no tree.
#[derive(Clone)]
pub struct Culler {
    backend: Backend,
    /// One for each view of a parallel call, so that no high-water mark depends on the scheduler.
    scratch: Vec<Scratch>,
    results: Vec<Visible>,
}

impl Culler {
    /// A culler on the fastest SIMD level that the processor has.
    #[must_use]
    pub fn new() -> Self {
        Self::on(Backend::best())
    }

    /// A culler on the given SIMD level.
    ///
    /// # Errors
    /// The level is not among [`SimdLevel::supported`].
    pub fn with_simd_level(level: SimdLevel) -> Result<Self, SimdError> {
        Backend::new(level)
            .map(Self::on)
            .ok_or(SimdError::Unsupported(level))
    }

    fn on(backend: Backend) -> Self {
        Self {
            backend,
            scratch: Vec::new(),
            results: Vec::new(),
        }
    }

    /// The SIMD level that this culler runs on.
    #[must_use]
    pub fn simd_level(&self) -> SimdLevel {
        self.backend.level()
    }

    /// The ids of the boxes that may be seen in `view`.
    pub fn cull(&mut self, boxes: &impl Cullable, view: &View) -> &Visible {
        &self.cull_views(boxes, std::slice::from_ref(view))[0]
    }

    /// What [`Culler::cull`] gives for each view, in the views' order.
    pub fn cull_views(&mut self, boxes: &impl Cullable, views: &[View]) -> &[Visible] {
        self.serially(boxes.boxes(), views)
    }

    /// As [`Culler::cull_views`], with the views shared among the current rayon pool's threads.
    #[cfg(feature = "rayon")]
    pub fn par_cull_views(&mut self, boxes: &impl Cullable, views: &[View]) -> &[Visible] {
        self.in_parallel(boxes.boxes(), views)
    }

    fn serially(&mut self, boxes: Boxes<'_>, views: &[View]) -> &[Visible] {
        let scratch = &mut first(&mut self.scratch, 1, Scratch::default)[0];
        let results = first(&mut self.results, views.len(), Visible::new);
        for (view, visible) in views.iter().zip(&mut *results) {
            cull_one(self.backend, boxes, view, scratch, visible);
        }
        results
    }

    #[cfg(feature = "rayon")]
    fn in_parallel(&mut self, boxes: Boxes<'_>, views: &[View]) -> &[Visible] {
        use rayon::prelude::*;

        let backend = self.backend;
        let scratch = first(&mut self.scratch, views.len(), Scratch::default);
        let results = first(&mut self.results, views.len(), Visible::new);
        (views, scratch, &mut *results)
            .into_par_iter()
            .for_each(|(view, scratch, visible)| cull_one(backend, boxes, view, scratch, visible));
        results
    }
}

/// The first `count` buffers, made if need be. Those beyond keep their memory for a later call.
fn first<T>(buffers: &mut Vec<T>, count: usize, new: fn() -> T) -> &mut [T] {
    if buffers.len() < count {
        buffers.resize_with(count, new);
    }
    &mut buffers[..count]
}

fn cull_one(
    backend: Backend,
    boxes: Boxes<'_>,
    view: &View,
    scratch: &mut Scratch,
    out: &mut Visible,
) {
    out.ids.clear();
    let unbounded = match boxes {
        Boxes::Tree(tree) => {
            let layout = linear_octree::layout::Layout::of(tree);
            backend.walk(layout, view, scratch, &mut out.ids);
            layout.unbounded
        }
        Boxes::List(list) => {
            backend.scan(&list.blocks, view, &mut out.ids);
            &list.unbounded
        }
    };
    for (id, _) in unbounded
        .iter()
        .filter(|(_, aabb)| view.keeps_unbounded(aabb))
    {
        out.ids.push(*id);
    }
}

impl Default for Culler {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Culler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Culler")
            .field("simd_level", &self.simd_level())
            .finish_non_exhaustive()
    }
}
