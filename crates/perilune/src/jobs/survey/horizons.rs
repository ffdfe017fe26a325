//! The skyline of every pixel of a DEM.

use std::path::PathBuf;

use perilune_frames::Diagnostic;
use perilune_survey::raster::{self, HorizonRequest};
use perilune_terrain::{Region, TerrainSpec};
use serde::Serialize;

use super::{ground::load_raster_terrain, shards::Shards};
use crate::jobs::{Shard, context::Context, monitor::Monitor, outputs::Reserved};

/// Writes the skyline of every pixel of the first DEM as a GeoTIFF, with a band for each azimuth.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HorizonJob {
    /// The ground. The raster lies on the grid of its first DEM.
    pub terrain: TerrainSpec,
    /// The part of that DEM to cover, if not all of it.
    pub region: Option<Region>,
    /// The one part of the work to do. Its tiles are kept in a folder beside `out`, and no other file is written.
    pub shard: Option<Shard>,
    /// Whether to write the files from the tiles that the shards kept.
    pub merge: bool,
    /// The GeoTIFF to write.
    pub out: PathBuf,
    /// The eye's height above each pixel.
    pub mast_m: f64,
    /// How many even steps of azimuth, clockwise from the raster's up. It is 72 at first.
    pub azimuths: usize,
    /// The command that the user gave, which the GeoTIFF records.
    pub command: Option<String>,
}

/// What a [`HorizonJob`] has to say of the raster that it wrote.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HorizonOutcome {
    /// What the raster should be weighed by.
    pub warnings: Vec<Diagnostic>,
    /// Every file that was read.
    pub inputs: Vec<String>,
}

impl HorizonJob {
    /// The horizons of this ground, seen from its surface.
    pub fn new(terrain: TerrainSpec, out: impl Into<PathBuf>) -> Self {
        Self {
            terrain,
            region: None,
            shard: None,
            merge: false,
            out: out.into(),
            mast_m: 0.0,
            azimuths: 72,
            command: None,
        }
    }

    /// Computes and writes the raster, a tile at a time. Progress is a share of 1.
    pub fn run(&self, monitor: &Monitor) -> Result<HorizonOutcome, Diagnostic> {
        let mut context = Context::new(monitor);
        let terrain = load_raster_terrain(&self.terrain, self.region, &mut context)?;
        let out = Reserved::new(&context.inputs, &self.out)?.release();
        let request = HorizonRequest { mast_m: self.mast_m, azimuths: self.azimuths };
        let command = self.command.as_deref().unwrap_or("horizon");
        let shards = Shards::new(out, (self.shard, self.merge), &terrain, &request)?;
        raster::write_horizons_in_parts(&terrain, request, (out, command), &shards.parts, &|done| {
            monitor.progress(done, Some(1.0)).is_ok()
        })?;
        shards.finish()?;
        context.warn(raster::diagnostics(&terrain, self.mast_m));
        Ok(HorizonOutcome { inputs: context.input_names(), warnings: context.warnings })
    }
}
