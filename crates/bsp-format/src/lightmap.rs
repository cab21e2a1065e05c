//! Lightmap pages, and the brightening that the engine gives them.

use std::fmt;

use crate::OptionalIndex;

/// The lightmap page of a face or a mesh buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LightmapId {
    /// An index into [`Map::lightmaps`](crate::Map::lightmaps).
    Internal(u32),
    /// The number of an image beside a map that has no pages: `maps/<map>/lm_0007.tga` for 7.
    External(u32),
}

impl LightmapId {
    pub(crate) fn new(stored: OptionalIndex, pages: usize) -> Option<Self> {
        match stored.get()? {
            page if pages == 0 => Some(Self::External(page)),
            page if (page as usize) < pages => Some(Self::Internal(page)),
            _ => None,
        }
    }
}

/// A square page of light, shared by many faces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Lightmap<'a> {
    pub(crate) side: usize,
    pub(crate) pixels: &'a [[u8; 3]],
}

impl<'a> Lightmap<'a> {
    /// Its width and its height: 128, or 512 in FBSP.
    #[must_use]
    pub fn side(&self) -> usize {
        self.side
    }

    /// RGB, row by row, as dark as it is stored.
    #[must_use]
    pub fn pixels(&self) -> &'a [[u8; 3]] {
        self.pixels
    }

    /// The pixels as the engine shows them. See [`brighten`].
    #[must_use]
    pub fn brightened(&self) -> Vec<[u8; 3]> {
        self.pixels.iter().copied().map(brighten).collect()
    }
}

impl fmt::Debug for Lightmap<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lightmap")
            .field("side", &self.side)
            .finish_non_exhaustive()
    }
}

/// Brightens a stored lightmap pixel or vertex colour as the engine does: four times, or as much
/// as its hue allows.
///
/// ```
/// assert_eq!(bsp_format::brighten([10, 20, 30]), [40, 80, 120]);
/// assert_eq!(bsp_format::brighten([200, 100, 0]), [255, 127, 0]);
/// ```
#[inline]
#[must_use]
pub fn brighten(rgb: [u8; 3]) -> [u8; 3] {
    match rgb[0].max(rgb[1]).max(rgb[2]) {
        ..64 => rgb.map(|channel| channel * 4),
        peak => rgb.map(|channel| (u16::from(channel) * 255 / u16::from(peak)) as u8),
    }
}
