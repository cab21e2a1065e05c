//! A window's surface, kept fit to draw on as the window changes.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wgpu::CurrentSurfaceTexture::{
    Lost, Occluded, Outdated, Suboptimal, Success, Timeout, Validation,
};
use winit::window::Window;

use crate::Gpu;
use crate::gpu::{self, COLOUR_FORMAT};

/// How long to wait before trying again to draw a window that cannot be seen.
const NAP: Duration = Duration::from_millis(50);

pub(super) struct Canvas {
    pub(super) gpu: Gpu,
    /// As the events tell it. winit panics if it is asked about a window that has been destroyed.
    pub(super) size: [u32; 2],
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    /// The size that the surface is configured for, unless that is due.
    configured: Option<[u32; 2]>,
    window: Arc<Window>,
}

impl Canvas {
    /// With the best GPU that can draw to the window.
    pub(super) fn new(window: Arc<Window>) -> Result<Self> {
        let instance = gpu::instance();
        let surface = instance.create_surface(Arc::clone(&window));
        let surface = surface.ok().with_context(gpu::no_gpu)?;
        Ok(Self {
            gpu: Gpu::new(&instance, Some(&surface))?,
            size: window.inner_size().into(),
            instance,
            surface,
            configured: None,
            window,
        })
    }

    /// Shows a frame, unless the window cannot take one just now.
    pub(super) fn show(&mut self, render: impl FnOnce(&wgpu::Texture) -> Result<()>) -> Result<()> {
        if self.size.contains(&0) {
            std::thread::sleep(NAP);
            return Ok(());
        }
        if self.configured != Some(self.size) {
            self.configure()?;
        }
        match self.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => {
                render(&frame.texture)?;
                self.window.pre_present_notify();
                self.gpu.queue.present(frame);
            }
            Timeout | Occluded | Validation => std::thread::sleep(NAP),
            Outdated => self.configured = None,
            Lost => {
                let surface = self.instance.create_surface(Arc::clone(&self.window));
                self.surface = surface.context("the GPU has lost the window")?;
                self.configured = None;
            }
        }
        self.gpu.check()
    }

    fn configure(&mut self) -> Result<()> {
        let (gpu, [width, height]) = (&self.gpu, self.size);
        gpu.check_size(self.size)?;
        let usual = self.surface.get_default_config(&gpu.adapter, width, height);
        let usual = usual.context("the GPU cannot draw to the window")?;
        let formats = self.surface.get_capabilities(&gpu.adapter).formats;
        ensure!(
            formats.contains(&COLOUR_FORMAT),
            "the viewer needs a display with 8 bits for each colour, and this one has {formats:?}"
        );
        let configuration = wgpu::SurfaceConfiguration {
            format: COLOUR_FORMAT,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..usual
        };
        self.surface.configure(&gpu.device, &configuration);
        self.configured = Some(self.size);
        gpu.check()
    }
}
