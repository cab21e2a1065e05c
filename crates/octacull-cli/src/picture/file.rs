//! Saves an image as a PNG file, whole or not at all.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};

use super::image::Image;

/// It is written under another name and then renamed, so a failure leaves what was there before.
pub(super) fn save(image: &Image, path: &Path) -> Result<()> {
    // Through a link, it is the link's target that is replaced.
    let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    ensure!(path.is_file() || !path.exists(), "it is not a plain file");
    let bytes = encode(image)?;

    let folder = path.parent().unwrap_or(Path::new(""));
    // Made as any file is, since a temporary one is for its owner's eyes alone.
    let create = |path: &Path| fs::File::create_new(path);
    let mut draft = tempfile::Builder::new().make_in(folder, create)?;
    draft.as_file_mut().write_all(&bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

fn encode(image: &Image) -> Result<Vec<u8>> {
    let (mut bytes, [width, height]) = (Vec::new(), image.size());
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    // Filters only get in the way of a few flat colours.
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&image.to_bytes())?;
    writer.finish()?;
    Ok(bytes)
}
