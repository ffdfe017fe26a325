//! Draws off screen and reads the result back.

use std::sync::{Mutex, PoisonError};

use futures_lite::future::block_on;
use glam::UVec2;
use wgpu::{BufferUsages, ErrorFilter, TextureFormat, TextureUsages};

use super::{
    Renderer,
    pipelines::Pass,
    renderer::{LARGEST_SIDE, MOST_SAMPLES},
    whole,
};
use crate::{Frame, Layer, Picture, RenderError};

impl Renderer {
    /// Refuses a size that cannot be drawn, so that callers can do so before they sample any ground.
    pub fn check_size(size: UVec2) -> Result<(), RenderError> {
        let fits = size.min_element() > 0
            && size.max_element() <= LARGEST_SIDE
            && size.as_u64vec2().element_product() <= MOST_SAMPLES;
        if fits { Ok(()) } else { Err(RenderError::Size { width: size.x, height: size.y }) }
    }

    /// Draws a frame and waits for it.
    pub fn capture(&mut self, frame: &Frame) -> Result<Picture, RenderError> {
        Self::check_size(frame.lens.size)?;
        // As Bevy builds wgpu, all threads share a device's one stack of error scopes.
        static SCOPES: Mutex<()> = Mutex::new(());
        let _turn = SCOPES.lock().unwrap_or_else(PoisonError::into_inner);
        let device = self.gpu.device.clone();
        // The first error in this order is reported, since each kind causes those after it.
        let scopes = [ErrorFilter::OutOfMemory, ErrorFilter::Internal, ErrorFilter::Validation]
            .map(|filter| device.push_error_scope(filter));
        let buffer = self.submit(frame);
        if let Some(error) = scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).last() {
            self.forget();
            return Err(RenderError::Driver(error.to_string()));
        }
        let (mapped, when_mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(mapped.send(result)));
        let driver = |error: &dyn std::error::Error| RenderError::Driver(error.to_string());
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| driver(&error))?;
        when_mapped.recv().map_err(|error| driver(&error))?.map_err(|error| driver(&error))?;

        let (size, bytes) = (frame.lens.size, buffer.get_mapped_range(..));
        let rows =
            bytes.chunks(padded_row_bytes(size) as usize).map(|row| &row.as_chunks().0[..size.x as usize]);
        Ok(Picture {
            layer: frame.look.layer,
            size,
            pixels: rows.flatten().map(|&pixel| u32::from_ne_bytes(pixel)).collect(),
        })
    }

    fn submit(&mut self, frame: &Frame) -> wgpu::Buffer {
        let (format, last) = match frame.look.layer {
            Layer::Colour => (TextureFormat::Rgba8Unorm, Pass::Picture(TextureFormat::Rgba8Unorm)),
            _ => (TextureFormat::R32Uint, Pass::Numbers),
        };
        let (size, gpu) = (frame.lens.size, self.gpu.clone());
        let texture = gpu.texture(
            format,
            [size.x, size.y, 1],
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        );
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(padded_row_bytes(size)) * u64::from(size.y),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        self.record(frame, &mut encoder, &whole(&texture), last);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(padded_row_bytes(size)),
            rows_per_image: None,
        };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        buffer
    }
}

fn padded_row_bytes(size: UVec2) -> u32 {
    (4 * size.x).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}
