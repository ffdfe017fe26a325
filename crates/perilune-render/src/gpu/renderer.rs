//! Runs the passes of one frame in order.

use glam::{UVec2, Vec4};
use wgpu::{BufferUsages, CommandEncoder, TextureFormat, TextureView};

use super::{
    Gpu, batches, cascades,
    maps::Maps,
    pipelines::{Pass, Pipelines},
    resident::{FrameInputs, Resident},
    targets::{Targets, begin},
    uniforms::Uniforms,
};
use crate::{
    Frame, Layer, LensProjection,
    ground::whole_tile_indices,
    measure::{Drawing, Quantity},
};

/// Every GPU that runs the shaders takes textures this wide.
pub(super) const LARGEST_SIDE: u32 = 8192;
/// The passes keep 44 bytes for each sample.
pub(super) const MOST_SAMPLES: u64 = 36_000_000;
/// A desktop resets a GPU that spends 2 s on one submission. This many samples take under that in software.
const BAND_SAMPLES: u32 = 1 << 18;

/// Where a frame's work is recorded.
pub(super) struct Commands<'a> {
    pub encoder: &'a mut CommandEncoder,
    /// Whether the encoder may be submitted and replaced along the way.
    pub submits: bool,
}

/// Draws frames, and keeps their pipelines, meshes and textures on the GPU between them.
pub struct Renderer {
    pub(super) gpu: Gpu,
    pub(super) pipelines: Pipelines,
    pub(super) resident: Resident,
    pub(super) tile_indices: wgpu::Buffer,
    maps: Option<Maps>,
    kept: Option<(Targets, FrameInputs)>,
}

impl Renderer {
    /// A renderer that has compiled and uploaded nothing yet.
    pub fn new(gpu: Gpu) -> Self {
        let (pipelines, tile_indices) =
            (Pipelines::new(&gpu.device), gpu.buffer(BufferUsages::INDEX, &whole_tile_indices()));
        Self { gpu, pipelines, resident: Resident::default(), tile_indices, maps: None, kept: None }
    }

    /// Records a frame for the eye, stretched over `target`; the other layers come in false colour.
    /// Submit the encoder before drawing another.
    pub fn draw(
        &mut self,
        frame: &Frame,
        encoder: &mut CommandEncoder,
        target: &TextureView,
        format: TextureFormat,
    ) {
        let last =
            if frame.look.layer == Layer::Colour { Pass::Picture(format) } else { Pass::FalseColour(format) };
        self.record(frame, frame.look.layer.into(), &mut Commands { encoder, submits: false }, target, last);
    }

    pub(super) fn record(
        &mut self,
        frame: &Frame,
        drawing: Drawing,
        commands: &mut Commands,
        target: &TextureView,
        last: Pass,
    ) {
        let (quantity, encoder) = (drawing.quantity, &mut *commands.encoder);
        let (size, is_colour) =
            (size_in_samples(frame, quantity), quantity == Quantity::Layer(Layer::Colour));
        let placed = batches::place_all(frame, quantity);
        let is_lit =
            quantity.is_light() || matches!(quantity, Quantity::Layer(Layer::Sun) | Quantity::Unshaded);
        let shadow_texels =
            if is_lit && !placed.is_empty() { frame.look.shadow_texels.clamp(64, LARGEST_SIDE) } else { 1 };
        let cascades = if is_lit { cascades::fit(frame, &placed, shadow_texels) } else { Vec::new() };
        let levels = frame.ground.as_ref().map_or(&[][..], |view| &view.ground.levels);
        let ruts = frame.ground.as_ref().and_then(|view| view.ground.ruts.as_ref());
        let texels =
            [levels.first().map_or(1, |level| level.plan.texels as u32), ruts.map_or(1, |ruts| ruts.texels)];
        let (targets, mut inputs) = self.take_kept((size, shadow_texels), texels);
        let encode_srgb =
            matches!(last, Pass::Picture(format) | Pass::FalseColour(format) if stores_srgb_as_is(format));
        inputs.update(&self.gpu, &Uniforms::new(frame, drawing, &cascades, size, encode_srgb), levels);

        for (cascade, map) in cascades.iter().zip(&targets.shadow_maps) {
            self.draw_casters(begin(encoder, &[], Some((map, true)), true), frame, cascade, &placed);
        }
        if let Some(ruts) = ruts {
            let pieces = self.gpu.buffer(BufferUsages::VERTEX, &ruts.pieces);
            for (index, map) in (0..).zip(&inputs.rut_maps) {
                let mut pass = self.start(encoder, map, Pass::Imprints, &[&inputs.uniforms_group]);
                pass.set_vertex_buffer(0, pieces.slice(..));
                pass.draw(4 * index..4 * index + 4, 0..ruts.pieces.len() as u32);
            }
        }
        self.draw_tiles(begin(encoder, &[], Some((&targets.depth, true)), true), frame, &inputs);
        self.draw_objects(
            begin(encoder, &targets.surfaces.each_ref(), Some((&targets.depth, false)), true),
            &placed,
            &inputs,
        );
        let shared = [&inputs.group, &targets.surfaces_group];
        if is_lit {
            self.shade_in_bands(commands, &targets.sunlight.view, Pass::Sunlight, &shared, size);
        }
        if quantity.is_light() {
            let maps = self.maps.take().unwrap_or_else(|| Maps::new(&self.gpu, &self.pipelines.layouts));
            let (view, pass) = if is_colour { (&targets.colour.view, Pass::Shade) } else { (target, last) };
            self.shade_in_bands(
                commands,
                view,
                pass,
                &[shared[0], shared[1], &targets.sunlight.group, &maps.group],
                size,
            );
            if is_colour {
                self.draw_overlays(commands.encoder, frame, view, shared, &maps);
            }
            self.maps = Some(maps);
        }
        if last != Pass::Radiance {
            let previous = if is_colour { &targets.colour } else { &targets.sunlight };
            self.start(commands.encoder, target, last, &[shared[0], shared[1], &previous.group])
                .draw(0..3, 0..1);
        }
        self.kept = Some((targets, inputs));
        self.resident.sweep();
    }

    /// Runs a costly pass over every sample. A still submits it a band of rows at a time.
    fn shade_in_bands(
        &mut self,
        commands: &mut Commands,
        target: &TextureView,
        pass: Pass,
        groups: &[&wgpu::BindGroup],
        size: UVec2,
    ) {
        let rows = if commands.submits { (BAND_SAMPLES / size.x).max(1) } else { size.y };
        for top in (0..size.y).step_by(rows as usize) {
            if commands.submits {
                let next = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
                self.gpu.queue.submit([std::mem::replace(commands.encoder, next).finish()]);
            }
            let mut band = self.bind(begin(commands.encoder, &[target], None, top == 0), pass, groups);
            band.set_scissor_rect(0, top, size.x, rows.min(size.y - top));
            band.draw(0..3, 0..1);
        }
    }

    /// Drops what a failed frame may have left invalid, which would fail every later one.
    pub(super) fn forget(&mut self) {
        (self.resident, self.maps, self.kept) = (Resident::default(), None, None);
    }

    /// The last frame's textures, or new ones where its sizes differed.
    fn take_kept(&mut self, shape: (UVec2, u32), texels: [u32; 2]) -> (Targets, FrameInputs) {
        let ((targets, inputs), layouts) = (self.kept.take().unzip(), &self.pipelines.layouts);
        (
            targets
                .filter(|kept| kept.shape == shape)
                .unwrap_or_else(|| Targets::new(&self.gpu, layouts, shape)),
            inputs
                .filter(|kept| kept.texels == texels)
                .unwrap_or_else(|| FrameInputs::new(&self.gpu, layouts, texels)),
        )
    }

    fn start<'a>(
        &mut self,
        encoder: &'a mut CommandEncoder,
        target: &TextureView,
        pass: Pass,
        groups: &[&wgpu::BindGroup],
    ) -> wgpu::RenderPass<'a> {
        self.bind(begin(encoder, &[target], None, !matches!(pass, Pass::Stars | Pass::Lines)), pass, groups)
    }

    fn bind<'a>(
        &mut self,
        mut started: wgpu::RenderPass<'a>,
        pass: Pass,
        groups: &[&wgpu::BindGroup],
    ) -> wgpu::RenderPass<'a> {
        started.set_pipeline(&self.pipelines.get(pass));
        for (index, &group) in (0..).zip(groups) {
            started.set_bind_group(index, group, &[]);
        }
        started
    }

    /// Adds the stars and the lines to the shaded samples.
    fn draw_overlays(
        &mut self,
        encoder: &mut CommandEncoder,
        frame: &Frame,
        colour: &TextureView,
        shared: [&wgpu::BindGroup; 2],
        maps: &Maps,
    ) {
        if frame.look.stars
            && frame.sky.star_axes.is_some()
            && matches!(frame.lens.projection, LensProjection::Pinhole { .. })
        {
            let mut pass = self.start(encoder, colour, Pass::Stars, &shared);
            pass.set_vertex_buffer(0, maps.stars.slice(..));
            pass.draw(0..4, 0..maps.star_count);
        }
        let segments = segments(frame);
        if !segments.is_empty() {
            let mut pass = self.start(encoder, colour, Pass::Lines, &shared);
            pass.set_vertex_buffer(0, self.gpu.buffer(BufferUsages::VERTEX, &segments).slice(..));
            pass.draw(0..4, 0..segments.len() as u32);
        }
    }
}

/// The picture's size times as many of the samples asked for as the limits allow.
pub(super) fn size_in_samples(frame: &Frame, quantity: Quantity) -> UVec2 {
    let size = frame.lens.size.clamp(UVec2::ONE, UVec2::splat(LARGEST_SIDE));
    let wanted = if quantity.is_light() { frame.look.samples.min(4) } else { 1 };
    let fits = |size: &UVec2| {
        size.max_element() <= LARGEST_SIDE && size.as_u64vec2().element_product() <= MOST_SAMPLES
    };
    (2..=wanted).rev().map(|samples| size * samples).find(fits).unwrap_or(size)
}

fn stores_srgb_as_is(format: TextureFormat) -> bool {
    matches!(format, TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm)
}

/// The start, end and colour of each piece of line in view.
fn segments(frame: &Frame) -> Vec<[Vec4; 3]> {
    let pieces = frame
        .lines
        .iter()
        .flat_map(|line| line.points.windows(2).map(|ends| (ends, Vec4::from(line.colour))));
    let clipped = pieces.filter_map(|(ends, colour)| Some((frame.lens.clip(ends[0], ends[1])?, colour)));
    clipped
        .map(|((from, to), colour)| [from.as_vec3().extend(1.0), to.as_vec3().extend(1.0), colour])
        .collect()
}
