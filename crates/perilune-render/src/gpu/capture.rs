//! Draws off screen and reads the result back.

use std::sync::{Mutex, PoisonError};

use futures_lite::future::block_on;
use glam::UVec2;
use wgpu::{BufferUsages, ErrorFilter, TextureFormat, TextureUsages};

use super::{
    Renderer, loss,
    pipelines::{NUMBERS, Pass},
    renderer::{Commands, LARGEST_SIDE, MOST_SAMPLES, size_in_samples},
    whole,
};
use crate::{
    Frame, Layer, Picture, RenderError,
    measure::{Drawing, Measured, Quantity},
};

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
        self.measure(frame, frame.look.layer.into()).map(|measured| Picture::of(frame.look.layer, measured))
    }

    /// Draws a quantity in place of the frame's own layer, and waits for it.
    #[doc(hidden)]
    pub fn measure(&mut self, frame: &Frame, drawing: Drawing) -> Result<Measured, RenderError> {
        Self::check_size(frame.lens.size)?;
        loss::guarded(|| self.read_back(frame, drawing)).inspect_err(|_| self.forget())
    }

    fn read_back(&mut self, frame: &Frame, drawing: Drawing) -> Result<Measured, RenderError> {
        // As Bevy builds wgpu, all threads share a device's one stack of error scopes.
        static SCOPES: Mutex<()> = Mutex::new(());
        let _turn = SCOPES.lock().unwrap_or_else(PoisonError::into_inner);
        let device = self.gpu.device.clone();
        // Locals drop last first, unlike an array's items. In any other order, unwinding from a lost device aborts.
        let memory = device.push_error_scope(ErrorFilter::OutOfMemory);
        let internal = device.push_error_scope(ErrorFilter::Internal);
        let validation = device.push_error_scope(ErrorFilter::Validation);
        let (buffer, size, words) = self.submit(frame, drawing);
        let [validation, internal, memory] =
            [validation, internal, memory].map(|scope| block_on(scope.pop()));
        // Each kind of error causes those after it.
        if let Some(error) = memory.or(internal).or(validation) {
            return Err(RenderError::Driver(error.to_string()));
        }
        let (mapped, when_mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(mapped.send(result)));
        let driver = |error: &dyn std::error::Error| RenderError::Driver(error.to_string());
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| driver(&error))?;
        when_mapped.recv().map_err(|error| driver(&error))?.map_err(|error| driver(&error))?;

        let bytes = buffer.get_mapped_range(..);
        let rows = bytes
            .chunks(padded_row_bytes(size, words) as usize)
            .flat_map(|row| &row.as_chunks().0[..(words * size.x) as usize]);
        let all = rows.map(|&word| u32::from_ne_bytes(word));
        let (numbers, depths): (Vec<_>, _) =
            (all.clone().step_by(words as usize).collect(), all.skip(1).step_by(2));
        Ok(match drawing.quantity {
            Quantity::Layer(Layer::Colour) => Measured { size, numbers, depths_m: Vec::new() },
            Quantity::Radiance(_) => averaged(&numbers, size, frame.lens.size),
            _ => Measured { size, numbers, depths_m: depths.map(f32::from_bits).collect() },
        })
    }

    /// Gives the buffer that the drawing will be in, its size, and the words in each of its pixels.
    fn submit(&mut self, frame: &Frame, drawing: Drawing) -> (wgpu::Buffer, UVec2, u32) {
        let (format, last, size, words) = match drawing.quantity {
            Quantity::Layer(Layer::Colour) => {
                (TextureFormat::Rgba8Unorm, Pass::Picture(TextureFormat::Rgba8Unorm), frame.lens.size, 1)
            }
            Quantity::Radiance(_) => (NUMBERS, Pass::Radiance, size_in_samples(frame, drawing.quantity), 2),
            _ => (NUMBERS, Pass::Numbers, frame.lens.size, 2),
        };
        let gpu = self.gpu.clone();
        let texture = gpu.texture(
            format,
            [size.x, size.y, 1],
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        );
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(padded_row_bytes(size, words)) * u64::from(size.y),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        self.record(
            frame,
            drawing,
            &mut Commands { encoder: &mut encoder, submits: true },
            &whole(&texture),
            last,
        );
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(padded_row_bytes(size, words)),
            rows_per_image: None,
        };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        (buffer, size, words)
    }
}

/// The mean of the samples in each pixel. No format that every GPU can blend holds both the Sun and earthshine.
fn averaged(samples: &[u32], in_samples: UVec2, size: UVec2) -> Measured {
    let side = in_samples.x / size.x;
    let mean = |pixel: u32| {
        let corner = side * (pixel / size.x * in_samples.x + pixel % size.x);
        let own = (0..side * side)
            .map(|sample| samples[(corner + sample / side * in_samples.x + sample % side) as usize]);
        (own.map(f32::from_bits).sum::<f32>() / (side * side) as f32).to_bits()
    };
    Measured { size, numbers: (0..size.element_product()).map(mean).collect(), depths_m: Vec::new() }
}

fn padded_row_bytes(size: UVec2, words: u32) -> u32 {
    (4 * words * size.x).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};

    use super::*;
    use crate::{Gpu, Lens, Look, Sky};

    #[test]
    fn a_lost_device_is_an_error() -> Result<(), Box<dyn std::error::Error>> {
        let (gpu, lens) = (Gpu::open()?, Lens::with_vertical_fov(UVec2::splat(8), 1.0));
        let (sky, look) = (
            Sky::lit_from(DVec3::Y, 0.5, Vec3::ONE, DVec3::Y),
            Look { layer: Layer::Depth, ..Look::default() },
        );
        let frame = Frame {
            lens,
            look,
            sky,
            ground: None,
            objects: Vec::new(),
            lamps: Vec::new(),
            lines: Vec::new(),
        };
        let mut renderer = Renderer::new(gpu.clone());
        renderer.capture(&frame)?;
        gpu.device.destroy();
        for _ in 0..2 {
            assert!(matches!(renderer.capture(&frame), Err(RenderError::Driver(_))));
        }
        Ok(())
    }
}
