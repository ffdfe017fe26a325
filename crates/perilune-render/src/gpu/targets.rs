//! The textures that passes hand to one another.

use glam::UVec2;
use wgpu::{BindingResource, TextureUsages, TextureView};

use super::{
    Gpu,
    cascades::MOST_CASCADES,
    layers,
    pipelines::{DEPTH, LIGHT, Layouts, SURFACES},
    whole,
};

/// A pass's output, and the group through which the next reads it.
pub(super) struct Output {
    pub view: TextureView,
    pub group: wgpu::BindGroup,
}

pub(super) struct Targets {
    /// The size in samples and the side of a shadow map.
    pub shape: (UVec2, u32),
    pub depth: TextureView,
    pub surfaces: [TextureView; 4],
    pub shadow_maps: Vec<TextureView>,
    pub surfaces_group: wgpu::BindGroup,
    pub sunlight: Output,
    pub colour: Output,
}

impl Targets {
    pub fn new(gpu: &Gpu, layouts: &Layouts, shape: (UVec2, u32)) -> Self {
        let (size, shadow_texels) = shape;
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let screen = |format| whole(&gpu.texture(format, [size.x, size.y, 1], usage));
        let (depth, surfaces) = (screen(DEPTH), SURFACES.map(screen));
        let shadows = gpu.texture(DEPTH, [shadow_texels, shadow_texels, MOST_CASCADES as u32], usage);
        let all_shadows = whole(&shadows);
        let inputs = [&depth].into_iter().chain(&surfaces).chain([&all_shadows]);
        let surfaces_group = gpu.bind(&layouts.surfaces, inputs.map(BindingResource::TextureView));
        let output = || {
            let view = screen(LIGHT);
            Output { group: gpu.bind(&layouts.previous, [BindingResource::TextureView(&view)]), view }
        };
        let shadow_maps = layers(&shadows);
        Self { shape, depth, surfaces, shadow_maps, surfaces_group, sunlight: output(), colour: output() }
    }
}

/// Starts a pass. With `clear`, colours start black and depths at infinity.
pub(super) fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colours: &[&TextureView],
    depth: Option<(&TextureView, bool)>,
    clear: bool,
) -> wgpu::RenderPass<'a> {
    fn operations<T: Default>(clear: bool) -> wgpu::Operations<T> {
        wgpu::Operations {
            load: if clear { wgpu::LoadOp::Clear(T::default()) } else { wgpu::LoadOp::Load },
            store: wgpu::StoreOp::Store,
        }
    }
    let colour = |&view| {
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: operations(clear),
        })
    };
    let depth = depth.map(|(view, clear)| wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(operations(clear)),
        stencil_ops: None,
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &colours.iter().map(colour).collect::<Vec<_>>(),
        depth_stencil_attachment: depth,
        ..Default::default()
    })
}
