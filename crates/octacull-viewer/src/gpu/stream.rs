//! A buffer that is written anew in each frame.

use bytemuck::Pod;

use super::Gpu;

/// It only grows, so a steady frame makes no new one.
#[derive(Debug)]
pub(crate) struct Stream {
    buffer: wgpu::Buffer,
}

impl Stream {
    pub(crate) fn new(gpu: &Gpu, usage: wgpu::BufferUsages) -> Self {
        Self::with_room(gpu, usage | wgpu::BufferUsages::COPY_DST, 256)
    }

    pub(crate) fn write<T: Pod>(&mut self, gpu: &Gpu, items: &[T]) {
        let size = size_of_val(items) as u64;
        if size > self.buffer.size() {
            *self = Self::with_room(gpu, self.buffer.usage(), size.next_power_of_two());
        }
        (gpu.queue).write_buffer(&self.buffer, 0, bytemuck::cast_slice(items));
    }

    pub(crate) fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    fn with_room(gpu: &Gpu, usage: wgpu::BufferUsages, size: u64) -> Self {
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("stream"),
            size,
            usage,
            mapped_at_creation: false,
        });
        Self { buffer }
    }
}
