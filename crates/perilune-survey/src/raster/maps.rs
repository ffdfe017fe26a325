//! Maps of light, Earth view, darkness and slope over a span of time.

use glam::DVec3;
use perilune_frames::{Code, Diagnostic, MOON_RADIUS_M, Setting};
use perilune_sky::{Ephemeris, Epoch, format_duration};
use perilune_terrain::{Grid, Terrain};
use rayon::prelude::*;

use super::{
    MAX_EPOCHS, MAX_MAP_PIXELS, Progress, RasterError,
    job::{Tally, checked_dem},
    light::{self, Almanac, Skylines},
    provenance::Provenance,
    relief::Relief,
    tile::{Tile, coordinate},
};

/// Fewer would put the skyline's points 10 degrees apart.
const FEWEST_AZIMUTHS: usize = 36;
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

/// What one map shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// The mean share of the Sun's disc that is visible.
    SunMean,
    /// The mean share of the Earth's disc that is visible.
    EarthMean,
    /// The longest run of epochs with none of the Sun's disc, in hours.
    LongestDark,
    /// 1 where no epoch has any of the Sun's disc, else 0.
    PermanentShadow,
    /// The ground's slope, in degrees from level.
    Slope,
}

impl Quantity {
    /// Every quantity that is mapped.
    pub const ALL: [Self; 5] =
        [Self::SunMean, Self::EarthMean, Self::LongestDark, Self::PermanentShadow, Self::Slope];

    /// The name of this map's files, without the extension.
    pub fn name(self) -> &'static str {
        ["sun_mean", "earth_mean", "longest_dark_h", "permanent_shadow", "slope_deg"][self as usize]
    }

    pub(super) fn unit(self) -> &'static str {
        ["1", "1", "hour", "1", "degree"][self as usize]
    }
}

/// Every [`Quantity`] on the grid of a terrain's first DEM.
#[derive(Debug)]
pub struct Maps {
    pub(super) request: MapRequest,
    pub(super) relief: Relief,
    pub(super) provenance: Provenance,
    layers: [Vec<f32>; 5],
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
        Ok(ephemeris.check_span(self.start, self.start.plus_s((self.epochs()? - 1) as f64 * self.every_s))?)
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
        request.check(terrain, ephemeris)?;
        let (dem, epochs) = (terrain.first_dem().ok_or(RasterError::NoDem)?, request.epochs()?);
        let (grid, width) = (dem.grid(), dem.grid().width());
        let pixels = width * grid.height();
        let middle = grid.up_at(coordinate(width - 1, grid.height() - 1) / 2.0).unwrap_or(DVec3::Z);
        let almanac =
            Almanac::new(ephemeris, middle * MOON_RADIUS_M, request.start, request.every_s, epochs)?;
        let tally = Tally::new(pixels * (request.azimuths + light::READING_WORK), progress);
        let [mut sun, mut earth, mut dark, mut shadow] = std::array::from_fn(|_| vec![f32::NAN; pixels]);
        let mut skylines = Skylines::default();
        for tile in Tile::cover(grid, light::tile_side(request.azimuths)) {
            if tile.pixels().all(|(column, row)| dem.measured_m(column, row).is_none()) {
                tally.add(tile.area() * (request.azimuths + light::READING_WORK))?;
                continue;
            }
            skylines.cast(terrain, dem, tile, request.mast_m, request.azimuths, &tally)?;
            for (patch, lights) in skylines.read(grid, tile, &almanac, &tally)? {
                for ((column, row), light) in patch
                    .pixels()
                    .zip(lights)
                    .filter(|&((column, row), _)| dem.measured_m(column, row).is_some())
                {
                    let (index, never_lit) = (row * width + column, light.dark_epochs as usize == epochs);
                    sun[index] = if never_lit { 0.0 } else { light.sun_mean };
                    earth[index] = light.earth_mean;
                    dark[index] = ((f64::from(light.dark_epochs) * request.every_s).min(request.duration_s)
                        / 3600.0) as f32;
                    shadow[index] = f32::from(never_lit);
                }
            }
        }
        drop(skylines);
        let relief = Relief::new(terrain, grid);
        let slope = (0..pixels).into_par_iter().map(|index| {
            let (column, row) = (index % width, index / width);
            let gradient = dem.measured_m(column, row).and_then(|_| relief.gradient(column, row));
            gradient.map_or(f32::NAN, |gradient| gradient.length().atan().to_degrees())
        });
        let slope = slope.collect();
        let provenance = Provenance::new("map", terrain, request.mast_m, request.azimuths)
            .with("FIRST_EPOCH", request.start)
            .with("LAST_EPOCH", request.start.plus_s((epochs - 1) as f64 * request.every_s))
            .with("EVERY_S", request.every_s)
            .with("EPOCHS", epochs)
            .with_each("KERNEL", ephemeris.sources())
            .with_each("WARNING", request.diagnostics());
        Ok(Self { request, relief, provenance, layers: [sun, earth, dark, shadow, slope] })
    }

    /// The grid that the maps lie on.
    pub fn grid(&self) -> &Grid {
        &self.relief.grid
    }

    /// One map, by rows. It is NaN where the DEM has nodata.
    pub fn values(&self, quantity: Quantity) -> &[f32] {
        &self.layers[quantity as usize]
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
