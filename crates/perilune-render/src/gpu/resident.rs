//! Copies of meshes, textures and heights on the GPU, kept for as long as their sources live.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use glam::{Affine2, Vec4};
use perilune_scene::Wrap;
use wgpu::{BindingResource, Buffer, BufferUsages};

use super::{
    Gpu, layers,
    pipelines::{Layouts, RUTS},
    uniforms::Uniforms,
    whole,
};
use crate::{
    Tile,
    ground::{Level, MOST_LEVELS, RUT_MAPS},
    model::{Mesh, Mipmaps, Textures},
};

/// By the source's address, which the weak pointer keeps from being used again.
pub(super) struct Copies<Source, Copy>(HashMap<usize, (Weak<Source>, Copy)>);

impl<Source, Copy> Default for Copies<Source, Copy> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<Source, Copy> Copies<Source, Copy> {
    fn of(&mut self, source: &Arc<Source>, upload: impl FnOnce() -> Copy) -> &Copy {
        &self.0.entry(Arc::as_ptr(source).addr()).or_insert_with(|| (Arc::downgrade(source), upload())).1
    }

    fn sweep(&mut self) {
        self.0.retain(|_, (source, _)| source.strong_count() > 0);
    }
}

#[derive(Default)]
pub(super) struct Resident {
    meshes: Copies<Mesh, (Buffer, Buffer)>,
    tiles: Copies<Tile, (Buffer, Option<Buffer>)>,
    images: Copies<Mipmaps, wgpu::TextureView>,
    materials: Copies<Textures, wgpu::BindGroup>,
}

impl Resident {
    pub fn sweep(&mut self) {
        self.meshes.sweep();
        self.tiles.sweep();
        self.images.sweep();
        self.materials.sweep();
    }

    /// Its vertices and indices.
    pub fn mesh(&mut self, gpu: &Gpu, mesh: &Arc<Mesh>) -> &(Buffer, Buffer) {
        self.meshes.of(mesh, || {
            (gpu.buffer(BufferUsages::VERTEX, &mesh.vertices), gpu.buffer(BufferUsages::INDEX, &mesh.indices))
        })
    }

    /// Its vertices, and its indices if it has its own.
    pub fn tile(&mut self, gpu: &Gpu, tile: &Arc<Tile>) -> &(Buffer, Option<Buffer>) {
        let indices = || tile.indices.as_ref().map(|indices| gpu.buffer(BufferUsages::INDEX, indices));
        self.tiles.of(tile, || (gpu.buffer(BufferUsages::VERTEX, &tile.vertices), indices()))
    }

    pub fn material(&mut self, gpu: &Gpu, layouts: &Layouts, textures: &Arc<Textures>) -> &wgpu::BindGroup {
        self.materials.of(textures, || {
            let white =
                whole(&gpu.upload(&[&Mipmaps::new(
                    image::RgbaImage::from_pixel(1, 1, image::Rgba([255; 4])),
                    false,
                )]));
            let bound = textures.each_ref().map(|slot| match slot {
                Some((texture, image)) => (
                    self.images.of(image, || whole(&gpu.upload(&[image]))).clone(),
                    gpu.smooth_sampler(texture.wrap.map(address_mode)),
                ),
                None => (white.clone(), gpu.smooth_sampler([wgpu::AddressMode::Repeat; 2])),
            });
            let lookups = textures.each_ref().map(|slot| {
                let (moved, channel) = slot.as_ref().map_or((Affine2::IDENTITY, 0), |(texture, _)| {
                    (texture.uv_transform, texture.channel as usize)
                });
                let row = |axis| {
                    moved.matrix2.row(axis).extend(moved.translation[axis]).extend(f32::from(slot.is_some()))
                };
                [row(0), row(1), Vec4::AXES[channel]]
            });
            let lookups = gpu.buffer(BufferUsages::UNIFORM, &lookups);
            let maps = bound.iter().flat_map(|(view, sampler)| {
                [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
            });
            gpu.bind(&layouts.material, [lookups.as_entire_binding()].into_iter().chain(maps))
        })
    }
}

fn address_mode(wrap: Wrap) -> wgpu::AddressMode {
    match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    }
}

/// The frame's uniforms, the levels of heights and the maps of wheel tracks, one to a layer.
pub(super) struct FrameInputs {
    /// The side of a level, and of a map of tracks.
    pub texels: [u32; 2],
    pub group: wgpu::BindGroup,
    pub uniforms_group: wgpu::BindGroup,
    pub rut_maps: Vec<wgpu::TextureView>,
    uniforms: Buffer,
    /// Heights and freshness.
    levels: [wgpu::Texture; 2],
    uploaded: [Weak<Level>; MOST_LEVELS],
}

impl FrameInputs {
    pub fn new(gpu: &Gpu, layouts: &Layouts, [texels, rut_texels]: [u32; 2]) -> Self {
        let uniforms =
            gpu.buffer(BufferUsages::UNIFORM | BufferUsages::COPY_DST, &[0_u8; size_of::<Uniforms>()]);
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let formats = [wgpu::TextureFormat::R32Float, wgpu::TextureFormat::R8Unorm];
        let levels = formats.map(|format| gpu.texture(format, [texels, texels, MOST_LEVELS as u32], usage));
        let (views, sampler) =
            (levels.each_ref().map(whole), gpu.device.create_sampler(&wgpu::SamplerDescriptor::default()));
        let resources = [uniforms.as_entire_binding(), BindingResource::Sampler(&sampler)];
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT;
        let ruts = gpu.texture(RUTS, [rut_texels, rut_texels, RUT_MAPS as u32], usage);
        let (all_ruts, smooth) = (whole(&ruts), gpu.smooth_sampler([wgpu::AddressMode::ClampToEdge; 2]));
        let maps = views.iter().chain([&all_ruts]).map(BindingResource::TextureView);
        let group = gpu.bind(
            &layouts.frame,
            resources.into_iter().chain(maps).chain([BindingResource::Sampler(&smooth)]),
        );
        let uniforms_group = gpu.bind(&layouts.uniforms, [uniforms.as_entire_binding()]);
        Self {
            texels: [texels, rut_texels],
            group,
            uniforms_group,
            rut_maps: layers(&ruts),
            uniforms,
            levels,
            uploaded: Default::default(),
        }
    }

    pub fn update(&mut self, gpu: &Gpu, uniforms: &Uniforms, levels: &[Arc<Level>]) {
        gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(uniforms));
        let slots = (0..).zip(self.uploaded.iter_mut().zip(levels));
        for (layer, (uploaded, level)) in
            slots.filter(|(_, (uploaded, level))| uploaded.as_ptr() != Arc::as_ptr(level))
        {
            for (texture, bytes) in
                self.levels.iter().zip([bytemuck::cast_slice(&level.heights_m), &level.freshness[..]])
            {
                gpu.queue.write_texture(
                    wgpu::TexelCopyTextureInfo {
                        origin: wgpu::Origin3d { x: 0, y: 0, z: layer },
                        ..texture.as_image_copy()
                    },
                    bytes,
                    wgpu::TexelCopyBufferLayout {
                        offset: 0,
                        bytes_per_row: Some(bytes.len() as u32 / self.texels[0]),
                        rows_per_image: None,
                    },
                    wgpu::Extent3d {
                        width: self.texels[0],
                        height: self.texels[0],
                        depth_or_array_layers: 1,
                    },
                );
            }
            *uploaded = Arc::downgrade(level);
        }
    }
}
