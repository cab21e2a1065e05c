//! Run-time dispatch.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use linear_octree::layout::Layout;

use super::walk::{self, Part};
use super::{Block, List, Plan, Scratch, scan};
use crate::view::Volume;
use crate::{SimdLevel, View, Visible};

/// Proof that a SIMD level can run here.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Backend(Level);

impl Backend {
    pub(crate) fn best() -> Self {
        Self(Level::new())
    }

    pub(crate) fn new(level: SimdLevel) -> Option<Self> {
        let token = match level {
            SimdLevel::Scalar => Level::fallback(),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            SimdLevel::Sse2 => Level::Sse2(Level::new().as_sse2()?),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            SimdLevel::Sse4_2 => Level::Sse4_2(Level::new().as_sse4_2()?),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            SimdLevel::Avx2 => Level::Avx2(Level::new().as_avx2()?),
            // The others are each the best of their family.
            _ => Level::new(),
        };
        Some(Self(token)).filter(|backend| backend.level() == level)
    }

    /// The level that a dispatch really reaches: `target-cpu` can compile the lower ones away.
    pub(crate) fn level(self) -> SimdLevel {
        match dispatch!(self.0, simd => simd.level()) {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse2(_) => SimdLevel::Sse2,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => SimdLevel::Sse4_2,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => SimdLevel::Avx2,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => SimdLevel::Avx512,
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => SimdLevel::Neon,
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Level::WasmSimd128(_) => SimdLevel::Simd128,
            _ => SimdLevel::Scalar,
        }
    }

    /// For a kernel with a dispatch of its own.
    pub(crate) fn token(self) -> Level {
        self.0
    }

    pub(crate) fn plan(
        self,
        tree: Layout<'_>,
        view: &View,
        scratch: &mut Scratch,
        plan: &mut Plan,
    ) {
        dispatch!(self.0, simd => walk::plan(simd, tree, view, scratch, plan));
    }

    /// Finishes a part of a plan: the given stretch of each of its lists.
    pub(crate) fn walk(
        self,
        tree: Layout<'_>,
        view: &View,
        plan: &Plan,
        stretch: impl Fn(usize) -> Range<usize>,
        scratch: &mut Scratch,
        out: &mut Visible,
    ) {
        let part = Part::new(tree, view, plan, stretch);
        if view.is_plain() {
            dispatch!(self.0, simd => part.finish_plain(simd, scratch, out));
        } else {
            dispatch!(self.0, simd => part.finish_filtered(simd, scratch, out));
        }
    }

    pub(crate) fn scan(
        self,
        blocks: &[Block],
        part: Range<usize>,
        volume: &Volume,
        out: &mut List<u32>,
    ) {
        dispatch!(self.0, simd => scan::scan(simd, &blocks[part.clone()], part.start, volume, out));
    }
}
