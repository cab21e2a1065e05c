//! `--picture`: the scene from above, with each box or face in the colour of its fate.

mod file;
mod footprint;
mod frame;
mod framing;
mod ground;
mod image;
mod legend;
mod palette;
mod plot;
mod shape;
mod stencil;

use anyhow::Result;
use octacull::View;

pub(crate) use file::PictureFile;
pub(crate) use shape::Face;

use crate::fate::Fates;
use crate::progress;
use framing::Framing;
use ground::Ground;
use image::Image;
use plot::Plot;
use shape::Shape;

const PLOT_WIDTH: usize = 1040;
const HEIGHT: usize = 800;

/// All that a picture shows.
pub(crate) struct Subject<'a, S> {
    pub(crate) title: &'a str,
    pub(crate) shapes: &'a [S],
    /// By the index of the shape.
    pub(crate) fates: &'a Fates,
    pub(crate) view: &'a View,
    /// The scene is seen from the end of the axis that is nearest to this.
    pub(crate) up: [f32; 3],
}

impl<S: Shape> Subject<'_, S> {
    pub(crate) fn save(&self, file: &PictureFile<'_>) -> Result<()> {
        progress::timing("drawing the picture", || file.save(&self.draw()))
    }

    fn draw(&self) -> Image {
        let plot = Plot::new(self, Ground::under(self.up));
        let framing = Framing::of(&plot, [PLOT_WIDTH, HEIGHT]);
        let mut image = Image::new([PLOT_WIDTH + legend::WIDTH, HEIGHT], palette::PANEL);
        image.paste([0, 0], &plot.draw(&framing.shown));
        image.paste([PLOT_WIDTH, 0], &legend::draw(&plot, &framing));
        image
    }
}
