//! Maps of light, Earth view, darkness and slope over a span of time.

use std::path::Path;

use glam::DVec3;
use perilune_frames::{Code, Diagnostic, MOON_RADIUS_M, Setting};
use perilune_sky::{Ephemeris, Epoch, format_duration};
use perilune_terrain::{Dem, Grid, Terrain};
use rayon::prelude::*;

use super::{
    MAX_EPOCHS, MAX_MAP_PIXELS, MapKind, Parts, Progress, Quantity, RasterError, Series, distance,
    footprint::Judged,
    job::{Tally, checked_dem},
    light::{self, Almanac, Moments, Skylines},
    provenance::Provenance,
    relief::Relief,
    roughness::roughness_m,
    series::EPOCH_WORK,
    temperature::Temperatures,
    tile::{Tile, coordinate},
};

/// Fewer would put the skyline's points 10 degrees apart.
const FEWEST_AZIMUTHS: usize = 36;
/// How many of the maps come from the skylines.
const LIGHT_MAPS: usize = 6;
/// The Sun's path over the Moon repeats with the nodal cycle: 18.6 Julian years, to the whole day below.
const NODAL_CYCLE_S: f64 = 6793.0 * 86_400.0;

/// The eye and the span of time that a set of [`Maps`] is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapRequest {
    /// The eye's height above each pixel's centre.
    pub mast_m: f64,
    /// The first epoch.
    pub start: Epoch,
    /// The length of the span. The epochs run up to and including its end.
    pub duration_s: f64,
    /// The step between epochs.
    pub every_s: f64,
    /// The points in each pixel's skyline.
    pub azimuths: usize,
}

/// Every [`MapKind`] on the grid of a terrain's first DEM.
#[derive(Debug)]
pub struct Maps {
    pub(super) request: MapRequest,
    pub(super) relief: Relief,
    pub(super) provenance: Provenance,
    pub(super) is_shaded: bool,
    pub(super) temperatures: Option<Temperatures>,
    pub(super) judged: Option<Judged>,
    layers: [Vec<f32>; MapKind::ALL.len()],
}

impl MapRequest {
    /// How many epochs the request has.
    pub fn epochs(&self) -> Result<usize, RasterError> {
        // A duration that is a whole number of steps keeps its last epoch despite rounding.
        let steps = self.duration_s / self.every_s + 1e-9;
        let sound = self.every_s > 0.0
            && self.every_s.is_finite()
            && self.duration_s >= 0.0
            && steps < MAX_EPOCHS as f64;
        sound.then(|| steps as usize + 1).ok_or(RasterError::Epochs)
    }

    pub(super) fn epoch(&self, index: usize) -> Epoch {
        self.start.plus_s(index as f64 * self.every_s)
    }

    /// Warnings about what these maps will mean: `permanent_shadow` is the ground's permanent shadow
    /// only over 18.6 years or more, and with no mast.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let short = (self.duration_s < NODAL_CYCLE_S).then(|| {
            let (span, setting) = (format_duration(self.duration_s), Setting::Duration);
            format!("permanent_shadow marks what is never lit in this span of {span}, and some of that may be lit at other times; for shadow that is permanent, set {setting} to 18.6y")
        });
        let raised = (self.mast_m > 0.0).then(|| {
            let (mast_m, setting) = (self.mast_m, Setting::Mast);
            format!("permanent_shadow is for an eye {mast_m} m up, which can see the Sun over ground that never does; for the ground's permanent shadow, set {setting} to 0")
        });
        short.into_iter().chain(raised).map(|text| Diagnostic::new(Code::Doubtful, text)).collect()
    }

    /// Finds, in no time, whatever [`Maps::new`] would refuse.
    pub fn check(&self, terrain: &Terrain, ephemeris: &Ephemeris) -> Result<(), RasterError> {
        let dem = checked_dem(terrain, self.mast_m, self.azimuths, FEWEST_AZIMUTHS)?;
        if dem.grid().width() * dem.grid().height() > MAX_MAP_PIXELS {
            return Err(RasterError::TooLarge(dem.name().to_owned()));
        }
        Ok(ephemeris.check_span(self.start, self.epoch(self.epochs()? - 1))?)
    }

    fn provenance(
        &self,
        terrain: &Terrain,
        ephemeris: &Ephemeris,
        command: &str,
    ) -> Result<Provenance, RasterError> {
        Ok(Provenance::new(command, terrain, self.mast_m, self.azimuths)
            .with("FIRST_EPOCH", self.start)
            .with("LAST_EPOCH", self.epoch(self.epochs()? - 1))
            .with("EVERY_S", self.every_s)
            .with("EPOCHS", self.epochs()?)
            .with_each("KERNEL", ephemeris.sources())
            .with_each("WARNING", self.diagnostics()))
    }
}

impl Maps {
    /// Makes the maps. Their bits do not depend on the number of threads.
    pub fn new(
        terrain: &Terrain,
        ephemeris: &Ephemeris,
        request: MapRequest,
        progress: Progress<'_>,
    ) -> Result<Self, RasterError> {
        Self::in_parts(terrain, ephemeris, request, &Parts::default(), progress)
    }

    /// Makes one shard's tiles of the maps, which are NaN elsewhere, or merges all the shards' tiles.
    #[doc(hidden)]
    pub fn in_parts(
        terrain: &Terrain,
        ephemeris: &Ephemeris,
        request: MapRequest,
        parts: &Parts,
        progress: Progress<'_>,
    ) -> Result<Self, RasterError> {
        request.check(terrain, ephemeris)?;
        let provenance = request.provenance(terrain, ephemeris, "map")?;
        Self::make(terrain, ephemeris, (request, provenance), (None, parts), progress)
    }

    /// Makes the maps as [`new`](Self::new) does, and from the same skylines a [`Series`], which is staged in
    /// `folder` until [`write_with`](Self::write_with) names it. Its GeoTIFFs and the maps' record `command`.
    pub fn with_series(
        terrain: &Terrain,
        ephemeris: &Ephemeris,
        request: MapRequest,
        folder: &Path,
        command: &str,
        progress: Progress<'_>,
    ) -> Result<(Self, Series), Diagnostic> {
        request.check(terrain, ephemeris)?;
        request.check_series(terrain)?;
        let provenance = request.provenance(terrain, ephemeris, command)?;
        let grid = terrain.first_dem().ok_or(RasterError::NoDem)?.grid();
        let mut series = Series::create(folder, grid, request, &provenance)?;
        Ok((
            Self::make(
                terrain,
                ephemeris,
                (request, provenance),
                (Some(&mut series), &Parts::default()),
                progress,
            )?,
            series,
        ))
    }

    fn make(
        terrain: &Terrain,
        ephemeris: &Ephemeris,
        (request, provenance): (MapRequest, Provenance),
        (mut series, parts): (Option<&mut Series>, &Parts),
        progress: Progress<'_>,
    ) -> Result<Self, RasterError> {
        let (dem, epochs) = (terrain.first_dem().ok_or(RasterError::NoDem)?, request.epochs()?);
        let (grid, width) = (dem.grid(), dem.grid().width());
        let pixels = width * grid.height();
        let middle = grid.up_at(coordinate(width - 1, grid.height() - 1) / 2.0).unwrap_or(DVec3::Z);
        let almanac =
            Almanac::new(ephemeris, middle * MOON_RADIUS_M, request.start, request.every_s, epochs)?;
        let series_work = if series.is_some() { epochs * EPOCH_WORK } else { 0 };
        let tiles = Tile::cover(grid, light::tile_side(request.azimuths)).into_iter().enumerate();
        let tiles: Vec<_> = tiles.filter(|(index, _)| parts.wants(*index)).collect();
        let own_pixels: usize = tiles.iter().map(|(_, tile)| tile.area()).sum();
        let tally = Tally::new(own_pixels * (request.azimuths + light::READING_WORK + series_work), progress);
        let hours =
            |count: u32| ((f64::from(count) * request.every_s).min(request.duration_s) / 3600.0) as f32;
        let mut lights: [_; LIGHT_MAPS] = std::array::from_fn(|_| vec![f32::NAN; pixels]);
        let mut skylines = Skylines::default();
        for (index, tile) in tiles {
            if tile.pixels().all(|(column, row)| dem.measured_m(column, row).is_none()) {
                if let Some(series) = &mut series {
                    series.add(
                        dem,
                        tile,
                        |_| std::array::from_fn(|_| vec![f32::NAN; tile.area()]),
                        &tally,
                    )?;
                }
                tally.add(tile.area() * (request.azimuths + light::READING_WORK))?;
                continue;
            }
            let compute = || {
                let mut values = vec![[f32::NAN; LIGHT_MAPS]; tile.area()];
                skylines.cast(terrain, dem, tile, request.mast_m, request.azimuths, &tally)?;
                for (patch, lights) in skylines.read(grid, tile, &almanac, &tally)? {
                    let measured = patch
                        .pixels()
                        .zip(lights)
                        .filter(|&((column, row), _)| dem.measured_m(column, row).is_some());
                    for ((column, row), light) in measured {
                        let never_lit = light.dark_epochs as usize == epochs;
                        values[(row - tile.top) * tile.width + column - tile.left] = [
                            if never_lit { 0.0 } else { light.sun_mean },
                            light.earth_mean,
                            hours(light.dark_epochs),
                            f32::from(never_lit),
                            hours(light.blackout_epochs),
                            light.together_epochs as f32 / epochs as f32,
                        ];
                    }
                }
                Ok(values.into_flattened())
            };
            let values = parts.values(format_args!("light-{index}"), LIGHT_MAPS * tile.area(), compute)?;
            for ((column, row), values) in tile.pixels().zip(values.chunks(LIGHT_MAPS)) {
                lights.iter_mut().zip(values).for_each(|(map, value)| map[row * width + column] = *value);
            }
            if let Some(series) = &mut series {
                let moments = Moments::new(&skylines, &almanac, grid, tile);
                series.add(dem, tile, |epoch| moments.visible(epoch), &tally)?;
            }
        }
        drop(skylines);
        let [sun, earth, dark, shadow, blackout, together] = lights;
        let (distance, relief) = (distance::to_marked(grid, &shadow), Relief::new(terrain, grid));
        let (slopes, roughness) = (slopes_deg(dem, &relief), roughness_m(dem, &relief));
        let layers = [sun, earth, dark, shadow, slopes, blackout, together, distance, roughness];
        Ok(Self { request, relief, provenance, is_shaded: true, temperatures: None, judged: None, layers })
    }

    /// The grid that the maps lie on.
    pub fn grid(&self) -> &Grid {
        &self.relief.grid
    }

    /// One map, by rows. It is NaN where the DEM has nodata.
    pub fn values(&self, quantity: Quantity) -> &[f32] {
        self.map(quantity.into())
    }

    /// Any of the maps, by rows. It is NaN where the DEM has nodata.
    pub fn map(&self, kind: MapKind) -> &[f32] {
        &self.layers[kind as usize]
    }

    /// The ground that no epoch lights, in square metres.
    pub fn shadowed_area_m2(&self) -> f64 {
        let shadowed =
            self.values(Quantity::PermanentShadow).iter().enumerate().filter(|(_, value)| **value == 1.0);
        let width = self.grid().width();
        let sides = shadowed
            .filter_map(|(index, _)| self.grid().pixel_sides_m(coordinate(index % width, index / width)));
        sides.fold(0.0, |area, [across, down]| area + across.cross(down).length())
    }
}

fn slopes_deg(dem: &Dem, relief: &Relief) -> Vec<f32> {
    let slope_deg = |index: usize| {
        let (column, row) = (index % dem.grid().width(), index / dem.grid().width());
        let gradient = dem.measured_m(column, row).and_then(|_| relief.gradient(column, row));
        gradient.map_or(f32::NAN, |gradient| gradient.length().atan().to_degrees())
    };
    (0..relief.heights_m.len()).into_par_iter().map(slope_deg).collect()
}
