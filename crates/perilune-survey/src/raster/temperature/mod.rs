//! Maps of the ground's temperature, and of where ice would last.
//!
//! Every pixel is a site of the same model as [`GroundTemperature`](crate::GroundTemperature), with fewer
//! rays and the skyline of the other maps. Pixels share what they see through a [`lattice`] of emitters.

mod lattice;
mod pixels;
mod timeline;

use glam::DVec3;
use perilune_frames::{Code, Diagnostic, MOON_RADIUS_M, Setting};
use perilune_sky::{Ephemeris, format_duration};
use perilune_terrain::Terrain;

use super::{
    MapRequest, Maps, Parts, Progress, RasterError,
    job::Tally,
    light,
    tile::{Tile, coordinate},
};
use crate::heat::check_albedo;
use timeline::Timeline;

/// Below this, ice at the surface lasts for geological time.
pub const ICE_STABLE_K: f32 = 110.0;
/// The cycle of the polar seasons, to the whole day below.
const DRACONIC_YEAR_S: f64 = 346.0 * 86_400.0;
/// A larger tile would hold too many rays and emitters in memory.
const TILE_SIDE: usize = 352;

/// What one of the maps of [`Maps::with_temperatures`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TemperatureKind {
    /// The surface's greatest temperature, in kelvins.
    Max,
    /// Its mean over time.
    Mean,
    /// Its least.
    Min,
    /// 1 where its greatest temperature is under [`ICE_STABLE_K`], else 0.
    IceStable,
}

impl TemperatureKind {
    /// Every such map.
    pub const ALL: &[Self] = &[Self::Max, Self::Mean, Self::Min, Self::IceStable];

    /// The name of this map's files, without the extension.
    pub fn name(self) -> &'static str {
        self.name_and_unit().0
    }

    pub(super) fn name_and_unit(self) -> (&'static str, &'static str) {
        match self {
            Self::Max => ("temperature_max_k", "K"),
            Self::Mean => ("temperature_mean_k", "K"),
            Self::Min => ("temperature_min_k", "K"),
            Self::IceStable => ("ice_stable", "1"),
        }
    }

    /// The name of each file that these maps add.
    #[doc(hidden)]
    pub fn file_names() -> impl Iterator<Item = String> {
        Self::ALL.iter().flat_map(|kind| ["tif", "png"].map(|end| format!("{}.{end}", kind.name())))
    }
}

/// A map of each [`TemperatureKind`].
pub(super) type Temperatures = [Vec<f32>; TemperatureKind::ALL.len()];

impl MapRequest {
    /// A warning, if the span is too short to hold the ground's warmest season.
    pub fn temperature_diagnostic(&self) -> Option<Diagnostic> {
        (self.duration_s < DRACONIC_YEAR_S).then(|| {
            let (span, setting) = (format_duration(self.duration_s), Setting::Duration);
            let text = format!("ice_stable marks what stays under {ICE_STABLE_K} K in this span of {span}, and some of that may be warmer in another season; set {setting} to 1y or more");
            Diagnostic::new(Code::Doubtful, text)
        })
    }
}

impl Maps {
    /// Adds maps of the ground's temperature, from the terrain and the kernels that these were made with. They
    /// are of the ground itself, whatever the mast, and are written with the rest. `albedo` is that under an
    /// overhead Sun, such as [`HIGHLAND_ALBEDO`](crate::HIGHLAND_ALBEDO).
    pub fn with_temperatures(
        self,
        terrain: &Terrain,
        ephemeris: &Ephemeris,
        albedo: f64,
        progress: Progress<'_>,
    ) -> Result<Self, Diagnostic> {
        self.with_temperatures_in_parts(terrain, ephemeris, albedo, &Parts::default(), progress)
    }

    /// Adds one shard's tiles of the maps of temperature, or merges all the shards' tiles.
    #[doc(hidden)]
    pub fn with_temperatures_in_parts(
        mut self,
        terrain: &Terrain,
        ephemeris: &Ephemeris,
        albedo: f64,
        parts: &Parts,
        progress: Progress<'_>,
    ) -> Result<Self, Diagnostic> {
        check_albedo(albedo)?;
        let (grid, azimuths, dem) =
            (self.grid(), self.request.azimuths, terrain.first_dem().ok_or(RasterError::NoDem)?);
        let is_measured = |column: usize, row: usize| dem.measured_m(column, row).is_some();
        let middle = grid.up_at(coordinate(grid.width() - 1, grid.height() - 1) / 2.0).unwrap_or(DVec3::Z);
        let timeline = Timeline::new(ephemeris, middle * MOON_RADIUS_M, &self.request)?;
        let job = pixels::Job { terrain, grid, timeline: &timeline, azimuths, albedo: albedo as f32 };
        let tiles = Tile::cover(grid, light::tile_side(2 * azimuths).min(TILE_SIDE)).into_iter().enumerate();
        let tiles: Vec<_> = tiles.filter(|(index, _)| parts.wants(*index)).collect();
        let tally = Tally::new(tiles.iter().map(|(_, tile)| tile.area() * job.work()).sum(), progress);
        let mut maps: Temperatures = std::array::from_fn(|_| vec![f32::NAN; grid.width() * grid.height()]);
        for (index, tile) in tiles {
            let compute = || {
                let mut kelvins = vec![[f32::NAN; 3]; tile.area()];
                for ((column, row), found) in job.run(tile, &is_measured, &tally)? {
                    kelvins[(row - tile.top) * tile.width + column - tile.left] = found;
                }
                Ok(kelvins.into_flattened())
            };
            let kelvins = parts.values(format_args!("temperature-{index}"), 3 * tile.area(), compute)?;
            for ((column, row), &[max_k, mean_k, min_k]) in tile.pixels().zip(kelvins.as_chunks().0) {
                let values = [
                    max_k,
                    mean_k,
                    min_k,
                    if max_k.is_nan() { max_k } else { f32::from(max_k < ICE_STABLE_K) },
                ];
                maps.iter_mut().zip(values).for_each(|(map, value)| map[row * grid.width() + column] = value);
            }
        }
        let warning = self.request.temperature_diagnostic();
        self.provenance = self.provenance.with("ALBEDO", albedo).with_each("TEMPERATURE_WARNING", warning);
        self.temperatures = Some(maps);
        Ok(self)
    }

    /// One map of temperature by rows, if they have been added. It is NaN where the DEM has nodata.
    pub fn temperature(&self, kind: TemperatureKind) -> Option<&[f32]> {
        self.temperatures.as_ref().map(|maps| &maps[kind as usize][..])
    }

    /// The ground that stays under [`ICE_STABLE_K`], in square metres, if temperatures have been added.
    pub fn ice_stable_area_m2(&self) -> Option<f64> {
        let (stable, grid) = (self.temperature(TemperatureKind::IceStable)?, self.grid());
        let marked = (0..stable.len()).filter(|index| stable[*index] == 1.0);
        let sides = marked
            .filter_map(|index| grid.pixel_sides_m(coordinate(index % grid.width(), index / grid.width())));
        Some(sides.fold(0.0, |area, [across, down]| area + across.cross(down).length()))
    }
}
