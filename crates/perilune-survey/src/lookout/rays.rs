//! A skyline that is cast only where it is looked at.

use std::sync::{Arc, OnceLock};

use glam::DVec3;
use perilune_terrain::Terrain;

use super::passing::Passing;

/// About a fifth of the Sun's width.
pub(super) const SPACING_DEG: f64 = 0.1;
/// The rays are kept in blocks, so that an eye that looks once allocates little.
const BLOCK: usize = 60;
const COUNT: usize = 3600;

pub(super) struct Rays {
    pub terrain: Arc<Terrain>,
    pub eye_fixed_m: DVec3,
    /// For an eye on the move, the two skylines that stand in for its own.
    pub passing: Option<Passing>,
    blocks: [OnceLock<Box<[OnceLock<f64>; BLOCK]>>; COUNT / BLOCK],
}

impl Rays {
    pub(super) fn new(terrain: Arc<Terrain>, eye_fixed_m: DVec3) -> Self {
        Self { terrain, eye_fixed_m, passing: None, blocks: [const { OnceLock::new() }; _] }
    }

    /// The skyline's elevation at `index` spacings from north.
    #[inline]
    pub(super) fn elevation_deg(&self, index: i32) -> f64 {
        let index = index.rem_euclid(COUNT as i32) as usize;
        let block = self.blocks[index / BLOCK].get_or_init(|| Box::new([const { OnceLock::new() }; _]));
        *block[index % BLOCK].get_or_init(|| {
            self.terrain.horizon_elevation_deg(self.eye_fixed_m, index as f64 * SPACING_DEG).max(-90.0)
        })
    }

    /// The elevation at any azimuth, on the line between the rays either side, of those `stride` spacings apart.
    pub(super) fn between(&self, azimuth_deg: f64, stride: i32) -> f64 {
        let steps = azimuth_deg.rem_euclid(360.0) / (SPACING_DEG * f64::from(stride));
        let [before, after] = [0, 1].map(|next| self.elevation_deg((steps as i32 + next) * stride));
        before + (after - before) * steps.fract()
    }
}
