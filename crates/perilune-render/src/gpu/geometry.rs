//! The passes that draw meshes: shadow casters, the ground's tiles and objects.

use wgpu::{BufferUsages, IndexFormat};

use super::{
    Renderer,
    batches::{Placed, rows},
    cascades::{self, Cascade},
    pipelines::Pass,
    resident::FrameInputs,
};
use crate::{Frame, GroundView};

impl Renderer {
    pub(super) fn draw_casters(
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

    pub(super) fn draw_objects(
        &mut self,
        mut pass: wgpu::RenderPass,
        placed: &[Placed],
        inputs: &FrameInputs,
    ) {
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

    pub(super) fn draw_tiles(&mut self, mut pass: wgpu::RenderPass, frame: &Frame, inputs: &FrameInputs) {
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
}
