//! A frame without a window.

use anyhow::{Context, Result, ensure};
use image::{Rgb, RgbImage};
use wgpu::BufferUsages;

use crate::Viewer;
use crate::gpu::COLOUR_FORMAT;

const PIXEL_BYTES: u32 = 4;

impl Viewer {
    /// Culls and draws one frame, of a width and a height.
    pub fn screenshot(&mut self, [width, height]: [u32; 2]) -> Result<RgbImage> {
        let gpu = self.gpu.clone();
        gpu.check_size([width, height])?;
        let row = (width * PIXEL_BYTES).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let size = u64::from(row) * u64::from(height);
        ensure!(
            size <= gpu.device.limits().max_buffer_size,
            "cannot draw {width}x{height} pixels: this GPU has no buffer so large"
        );
        let target = gpu.target([width, height], COLOUR_FORMAT);
        self.render(&target)?;

        let buffer = gpu.blank_buffer(size, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        let destination = wgpu::TexelCopyBufferInfo {
            buffer: &buffer,
            layout: wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(row),
                ..Default::default()
            },
        };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(target.as_image_copy(), destination, target.size());
        gpu.queue.submit([encoder.finish()]);
        // If the mapping fails, so does getting its range.
        buffer.map_async(wgpu::MapMode::Read, .., |_| ());
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        gpu.check()?;

        let bytes = buffer.get_mapped_range(..);
        let bytes = bytes.context("cannot read the picture from the GPU")?;
        Ok(RgbImage::from_fn(width, height, |x, y| {
            let bgra = &bytes[y as usize * row as usize + (x * PIXEL_BYTES) as usize..];
            Rgb([bgra[2], bgra[1], bgra[0]])
        }))
    }
}
