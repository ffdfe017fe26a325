//! Runs the passes of one frame in order.

use glam::{UVec2, Vec4};
use wgpu::{BufferUsages, CommandEncoder, IndexFormat, TextureFormat, TextureView};

use super::{
    Gpu,
    batches::{self, Placed, rows},
    cascades::{self, Cascade},
    maps::Maps,
    pipelines::{Pass, Pipelines},
    resident::{FrameInputs, Resident},
    targets::{Targets, begin},
    uniforms::Uniforms,
};
use crate::{Frame, GroundView, Layer, LensProjection, ground::whole_tile_indices};

/// Every GPU that runs the shaders takes textures this wide.
pub(super) const LARGEST_SIDE: u32 = 8192;
/// The passes keep 44 bytes for each sample.
pub(super) const MOST_SAMPLES: u64 = 36_000_000;

/// Draws frames, and keeps their pipelines, meshes and textures on the GPU between them.
pub struct Renderer {
    pub(super) gpu: Gpu,
    pipelines: Pipelines,
    resident: Resident,
    tile_indices: wgpu::Buffer,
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
        self.record(frame, encoder, target, last);
    }

    pub(super) fn record(
        &mut self,
        frame: &Frame,
        encoder: &mut CommandEncoder,
        target: &TextureView,
        last: Pass,
    ) {
        let (layer, size) = (frame.look.layer, size_in_samples(frame));
        let placed = batches::place_all(frame);
        let is_lit = matches!(layer, Layer::Colour | Layer::Sun);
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
        inputs.update(&self.gpu, &Uniforms::new(frame, &cascades, size, encode_srgb), levels);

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
            self.start(encoder, &targets.sunlight.view, Pass::Sunlight, &shared).draw(0..3, 0..1);
        }
        if layer == Layer::Colour {
            self.draw_colour(encoder, frame, &targets, shared);
        }
        let previous = if layer == Layer::Colour { &targets.colour } else { &targets.sunlight };
        self.start(encoder, target, last, &[shared[0], shared[1], &previous.group]).draw(0..3, 0..1);
        self.kept = Some((targets, inputs));
        self.resident.sweep();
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
        let mut started = begin(encoder, &[target], None, !matches!(pass, Pass::Stars | Pass::Lines));
        started.set_pipeline(&self.pipelines.get(pass));
        for (index, &group) in (0..).zip(groups) {
            started.set_bind_group(index, group, &[]);
        }
        started
    }

    fn draw_casters(
        &mut self,
        mut pass: wgpu::RenderPass,
        frame: &Frame,
        cascade: &Cascade,
        placed: &[Placed],
    ) {
        let to_clip = cascade.clip_from_camera(cascades::light_axes(frame));
        let casters: Vec<&Placed> = cascade.casters.iter().map(|&index| &placed[index]).collect();
        let instances: Vec<_> = casters.iter().map(|caster| rows(to_clip * caster.placement)).collect();
        pass.set_pipeline(&self.pipelines.get(Pass::Casters));
        pass.set_vertex_buffer(1, self.gpu.buffer(BufferUsages::VERTEX, &instances).slice(..));
        let mut first = 0;
        for batch in casters.chunk_by(|a, b| a.draws_with(b)) {
            self.draw_batch(&mut pass, batch, &mut first);
        }
    }

    fn draw_objects(&mut self, mut pass: wgpu::RenderPass, placed: &[Placed], inputs: &FrameInputs) {
        let seen: Vec<&Placed> = placed.iter().filter(|placed| placed.in_view).collect();
        if seen.is_empty() {
            return;
        }
        let instances: Vec<_> = seen.iter().map(|placed| placed.instance()).collect();
        pass.set_bind_group(0, &inputs.group, &[]);
        pass.set_vertex_buffer(1, self.gpu.buffer(BufferUsages::VERTEX, &instances).slice(..));
        let mut first = 0;
        for batch in seen.chunk_by(|a, b| a.draws_with(b)) {
            let textures = batch[0].part.finish.textures.as_ref();
            pass.set_pipeline(&self.pipelines.get(if textures.is_some() {
                Pass::Textured
            } else {
                Pass::Plain
            }));
            if let Some(textures) = textures {
                pass.set_bind_group(
                    1,
                    self.resident.material(&self.gpu, &self.pipelines.layouts, textures),
                    &[],
                );
            }
            self.draw_batch(&mut pass, batch, &mut first);
        }
    }

    fn draw_batch(&mut self, pass: &mut wgpu::RenderPass, batch: &[&Placed], first: &mut u32) {
        let (vertices, indices) = self.resident.mesh(&self.gpu, &batch[0].part.mesh);
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_index_buffer(indices.slice(..), IndexFormat::Uint32);
        pass.draw_indexed(batch[0].indices.clone(), 0, *first..*first + batch.len() as u32);
        *first += batch.len() as u32;
    }

    fn draw_tiles(&mut self, mut pass: wgpu::RenderPass, frame: &Frame, inputs: &FrameInputs) {
        let Some(GroundView { ground, camera, tile_placements, .. }) = &frame.ground else { return };
        let (planes, floor_m) =
            (frame.lens.planes(), ground.terrain().radius_m() + ground.terrain().height_range_m().0);
        let has_ground = |tile: &crate::Tile| tile.indices.as_ref().is_none_or(|indices| !indices.is_empty());
        let seen: Vec<_> = (ground.tiles().iter().zip(tile_placements))
            .filter(|(tile, _)| has_ground(tile) && tile.is_in_view(*camera, &planes, floor_m))
            .collect();
        if seen.is_empty() {
            return;
        }
        let instances: Vec<_> = seen.iter().map(|&(_, placement)| rows(*placement)).collect();
        pass.set_pipeline(&self.pipelines.get(if ground.ruts.is_some() {
            Pass::RuttedTiles
        } else {
            Pass::Tiles
        }));
        pass.set_bind_group(0, &inputs.group, &[]);
        pass.set_vertex_buffer(1, self.gpu.buffer(BufferUsages::VERTEX, &instances).slice(..));
        for (instance, (tile, _)) in (0..).zip(seen) {
            let (vertices, own_indices) = self.resident.tile(&self.gpu, tile);
            let indices = own_indices.as_ref().unwrap_or(&self.tile_indices);
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.set_index_buffer(indices.slice(..), IndexFormat::Uint16);
            let count = tile.indices.as_ref().map_or(indices.size() as usize / size_of::<u16>(), Vec::len);
            pass.draw_indexed(0..count as u32, 0, instance..instance + 1);
        }
    }

    fn draw_colour(
        &mut self,
        encoder: &mut CommandEncoder,
        frame: &Frame,
        targets: &Targets,
        shared: [&wgpu::BindGroup; 2],
    ) {
        let maps = self.maps.take().unwrap_or_else(|| Maps::new(&self.gpu, &self.pipelines.layouts));
        let colour = &targets.colour.view;
        self.start(
            encoder,
            colour,
            Pass::Shade,
            &[shared[0], shared[1], &targets.sunlight.group, &maps.group],
        )
        .draw(0..3, 0..1);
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
        self.maps = Some(maps);
    }
}

/// The picture's size times as many of the samples asked for as the limits allow.
fn size_in_samples(frame: &Frame) -> UVec2 {
    let size = frame.lens.size.clamp(UVec2::ONE, UVec2::splat(LARGEST_SIDE));
    let wanted = if frame.look.layer == Layer::Colour { frame.look.samples.min(4) } else { 1 };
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
