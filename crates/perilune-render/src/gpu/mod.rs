//! The device, and the passes that run on it.
//!
//! Shading is deferred: geometry leaves depths and materials, and the costly work then runs once
//! for each sample, however many triangles overlap there.

mod batches;
mod capture;
mod cascades;
mod geometry;
mod loss;
mod maps;
mod pipelines;
mod renderer;
mod resident;
mod soil;
mod targets;
mod uniforms;

use std::sync::OnceLock;

use futures_lite::future::block_on;
pub use renderer::Renderer;
use wgpu::util::DeviceExt;

use crate::{RenderError, model::Mipmaps};

/// An open graphics device.
#[derive(Clone)]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Gpu {
    /// Draws on a device that a window already has.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { device, queue }
    }

    /// The machine's best adapter, with no window. It is opened once for the process.
    pub fn headless() -> Result<Self, RenderError> {
        static OPENED: OnceLock<Result<Gpu, String>> = OnceLock::new();
        OPENED
            .get_or_init(|| Self::open().map_err(|error| error.to_string()))
            .clone()
            .map_err(RenderError::NoAdapter)
    }

    fn open() -> Result<Self, Box<dyn std::error::Error>> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let adapter = block_on(
            instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() }),
        )?;
        let wanted = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&wanted))?;
        Ok(Self { device, queue })
    }

    fn buffer<T: bytemuck::Pod>(&self, usage: wgpu::BufferUsages, items: &[T]) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(items),
            usage,
        })
    }

    fn texture(
        &self,
        format: wgpu::TextureFormat,
        [width, height, layers]: [u32; 3],
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&describe(format, [width, height, layers], usage))
    }

    /// One layer for each image; they must be alike in size and encoding.
    fn upload(&self, layers: &[&Mipmaps]) -> wgpu::Texture {
        let first = layers[0];
        let format =
            if first.srgb { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm };
        let size = [first.levels[0].width(), first.levels[0].height(), layers.len() as u32];
        let description = wgpu::TextureDescriptor {
            mip_level_count: first.levels.len() as u32,
            ..describe(format, size, wgpu::TextureUsages::TEXTURE_BINDING)
        };
        let levels: Vec<&[u8]> =
            layers.iter().flat_map(|layer| &layer.levels).map(|level| level.as_raw().as_slice()).collect();
        self.device.create_texture_with_data(
            &self.queue,
            &description,
            wgpu::util::TextureDataOrder::LayerMajor,
            &levels.concat(),
        )
    }

    fn smooth_sampler(&self, [address_mode_u, address_mode_v]: [wgpu::AddressMode; 2]) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        })
    }

    /// Binds `resources` in order from 0.
    fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

fn describe(
    format: wgpu::TextureFormat,
    [width, height, layers]: [u32; 3],
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

fn whole(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor::default())
}

/// A view of each layer of a texture, to draw into.
fn layers(texture: &wgpu::Texture) -> Vec<wgpu::TextureView> {
    let layer = |base_array_layer| {
        let dimension = Some(wgpu::TextureViewDimension::D2);
        texture.create_view(&wgpu::TextureViewDescriptor {
            base_array_layer,
            array_layer_count: Some(1),
            dimension,
            ..Default::default()
        })
    };
    (0..texture.depth_or_array_layers()).map(layer).collect()
}
