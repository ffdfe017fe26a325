//! Horizons and maps for every pixel of a DEM.

use std::{ops::RangeInclusive, path::PathBuf};

use perilune_frames::{Code, Diagnostic, Setting};
use perilune_sky::Epoch;
use perilune_survey::raster::{self, HorizonRequest, MapKind, MapRequest, Maps, Quantity, Site, SiteLimits};
use perilune_terrain::TerrainSpec;
use serde::Serialize;

use super::ground::{load_kernels, load_terrain};
use crate::jobs::{
    context::Context,
    monitor::Monitor,
    outputs::{Reserved, unwritable},
};

/// Unless the job says otherwise, the raster is this many separations across.
const SEPARATIONS_ACROSS: f64 = 30.0;

/// Writes the skyline of every pixel of the first DEM as a GeoTIFF, with a band for each azimuth.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HorizonJob {
    /// The ground. The raster lies on the grid of its first DEM.
    pub terrain: TerrainSpec,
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
        Self { terrain, out: out.into(), mast_m: 0.0, azimuths: 72, command: None }
    }

    /// Computes and writes the raster, a tile at a time. Progress is a share of 1.
    pub fn run(&self, monitor: &Monitor) -> Result<HorizonOutcome, Diagnostic> {
        let mut context = Context::new(monitor);
        let terrain = load_terrain(&self.terrain, &mut context)?;
        let out = Reserved::new(&context.inputs, &self.out)?.release();
        let request = HorizonRequest { mast_m: self.mast_m, azimuths: self.azimuths };
        let command = self.command.as_deref().unwrap_or("horizon");
        raster::write_horizons_with_command(&terrain, request, out, command, &|done| {
            monitor.progress(done, Some(1.0)).is_ok()
        })?;
        context.warn(raster::diagnostics(&terrain, self.mast_m));
        Ok(HorizonOutcome { inputs: context.input_names(), warnings: context.warnings })
    }
}

/// Maps sunlight, Earth view, darkness and slope over the first DEM, and ranks the sites within limits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapJob {
    /// The ground. The maps lie on the grid of its first DEM.
    pub terrain: TerrainSpec,
    /// SPICE kernels, besides the built-in ones.
    pub kernels: Vec<PathBuf>,
    /// The folder for the GeoTIFFs, their pictures and the sites. It is made if need be.
    pub out: PathBuf,
    /// The eye's height above each pixel.
    pub mast_m: f64,
    /// The first epoch.
    pub start: Epoch,
    /// The span of time.
    pub duration_s: f64,
    /// The time between epochs. It is an hour at first.
    pub every_s: f64,
    /// The points in each pixel's skyline. It is 720 at first, and the time taken is nearly in proportion.
    pub azimuths: usize,
    /// The steepest slope of a site. It is 10 at first.
    pub max_slope_deg: f64,
    /// A site's least mean visibility of the Sun, from 0 to 1.
    pub min_sun: f64,
    /// A site's least mean visibility of the Earth, from 0 to 1.
    pub min_earth: f64,
    /// A site's longest darkness.
    pub max_dark_s: Option<f64>,
    /// The least distance between two sites. By default it is a thirtieth of the raster's side.
    pub separation_m: Option<f64>,
    /// The most sites to list. It is 20 at first.
    pub site_count: usize,
    /// Whether to write a band of the Sun's and of the Earth's visibility for each epoch too, and a film of them.
    pub series: bool,
    /// Whether the pictures shade the relief, as they do at first. Shading moves colours from the legend's.
    pub shading: bool,
    /// The command that the user gave, which the GeoTIFFs record.
    pub command: Option<String>,
}

/// A pixel of the maps that meets the limits. It serialises with the columns of `sites.csv`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RankedSite {
    /// Its place in the list, from 1.
    pub rank: usize,
    /// Degrees north.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
    /// Its height above the reference sphere.
    pub ground_m: f32,
    /// The mean share of the Sun's disc that is visible.
    pub sun_mean: f32,
    /// The mean share of the Earth's disc that is visible.
    pub earth_mean: f32,
    /// The longest run of epochs with none of the Sun's disc.
    pub longest_dark_h: f32,
    /// Degrees from level.
    pub slope_deg: f32,
    /// Its column in the rasters, from 0.
    pub column: usize,
    /// Its row in the rasters, from 0.
    pub row: usize,
    /// The longest run of epochs with none of the Earth's disc.
    pub longest_blackout_h: f32,
    /// The share of the epochs with some of both the Sun and the Earth.
    pub sun_and_earth: f32,
    /// The distance to the nearest pixel that is never lit, if the map has one.
    pub shadow_distance_m: Option<f32>,
}

/// What a [`MapJob`] found.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct MapOutcome {
    /// The maps themselves, which are not serialised.
    #[serde(skip)]
    pub maps: Maps,
    /// How many epochs they cover.
    pub epochs: usize,
    /// The highest mean visibility of the Sun, from 0 to 1.
    pub best_sun: f32,
    /// The area that no epoch lights.
    pub never_lit_m2: f64,
    /// The best sites, best first.
    pub sites: Vec<RankedSite>,
    /// The text of `sites.csv`, which is not serialised.
    #[serde(skip)]
    pub sites_csv: String,
    /// The files that were written.
    pub files: Vec<PathBuf>,
    /// What the maps should be weighed by.
    pub warnings: Vec<Diagnostic>,
    /// Every file that was read.
    pub inputs: Vec<String>,
}

impl MapJob {
    /// Maps of this ground over a span of time, seen from its surface.
    pub fn new(terrain: TerrainSpec, start: Epoch, duration_s: f64, out: impl Into<PathBuf>) -> Self {
        Self {
            terrain,
            kernels: Vec::new(),
            out: out.into(),
            mast_m: 0.0,
            start,
            duration_s,
            every_s: 3600.0,
            azimuths: 720,
            max_slope_deg: 10.0,
            min_sun: 0.0,
            min_earth: 0.0,
            max_dark_s: None,
            separation_m: None,
            site_count: 20,
            series: false,
            shading: true,
            command: None,
        }
    }

    /// Computes the maps and writes them. No file takes its name until all are whole. Progress is a share of 1.
    pub fn run(&self, monitor: &Monitor) -> Result<MapOutcome, Diagnostic> {
        within(Setting::MaxSlope, self.max_slope_deg, 0.0..=90.0)?;
        within(Setting::MinSun, self.min_sun, 0.0..=1.0)?;
        within(Setting::MinEarth, self.min_earth, 0.0..=1.0)?;
        let mut context = Context::new(monitor);
        let terrain = load_terrain(&self.terrain, &mut context)?;
        let ephemeris = load_kernels(&self.kernels, &mut context)?;
        let Self { mast_m, start, duration_s, every_s, azimuths, .. } = *self;
        let request = MapRequest { mast_m, start, duration_s, every_s, azimuths };
        request.check(&terrain, &ephemeris)?;
        if self.series {
            request.check_series(&terrain)?;
        }
        self.check_outputs(&context)?;
        context.warn(raster::diagnostics(&terrain, mast_m));
        context.warn(request.diagnostics());

        let command = self.command.as_deref().unwrap_or("map");
        let progress = |done| monitor.progress(done, Some(1.0)).is_ok();
        let (maps, series) = if self.series {
            let (maps, series) =
                Maps::with_series(&terrain, &ephemeris, request, &self.out, command, &progress)?;
            (maps, Some(series))
        } else {
            (Maps::new(&terrain, &ephemeris, request, &progress)?.with_command(command), None)
        };
        let maps = maps.with_shading(self.shading);
        let sites = maps.best_sites(&self.limits(&maps));
        monitor.check()?;
        maps.write_with(&self.out, &sites, series)?;
        if sites.is_empty() && self.site_count > 0 {
            let (slope, sun, earth, dark) =
                (Setting::MaxSlope, Setting::MinSun, Setting::MinEarth, Setting::MaxDark);
            let problem = format!("no pixel meets the limits; loosen {slope}, {sun}, {earth} or {dark}");
            context.warn([Diagnostic::new(Code::Doubtful, problem)]);
        }
        Ok(MapOutcome {
            epochs: request.epochs()?,
            best_sun: maps.values(Quantity::SunMean).iter().copied().fold(0.0, f32::max),
            never_lit_m2: maps.shadowed_area_m2(),
            sites: sites.iter().zip(1..).map(|(site, rank)| ranked(&maps, site, rank)).collect(),
            sites_csv: maps.sites_csv(&sites),
            files: self.files(),
            maps,
            inputs: context.input_names(),
            warnings: context.warnings,
        })
    }

    /// Makes the folder, and finds now what would stop a file from being written when the work is done.
    fn check_outputs(&self, context: &Context) -> Result<(), Diagnostic> {
        if self.out.is_file() {
            let problem = format!("{} is a file; {} names a folder", self.out.display(), Setting::Out);
            return Err(Diagnostic::new(Code::Unwritable, problem));
        }
        std::fs::create_dir_all(&self.out).map_err(unwritable(&self.out))?;
        self.files()
            .iter()
            .map(|path| Reserved::new(&context.inputs, path))
            .collect::<Result<Vec<_>, _>>()
            .map(drop)
    }

    fn files(&self) -> Vec<PathBuf> {
        Maps::file_names(self.series).iter().map(|name| self.out.join(name)).collect()
    }

    fn limits(&self, maps: &Maps) -> SiteLimits {
        let side_m = maps.grid().width().max(maps.grid().height()) as f64 * maps.grid().pixel_m();
        SiteLimits {
            max_slope_deg: self.max_slope_deg,
            min_sun: self.min_sun,
            min_earth: self.min_earth,
            max_dark_h: self.max_dark_s.map_or(f64::INFINITY, |dark_s| dark_s / 3600.0),
            separation_m: self.separation_m.unwrap_or(side_m / SEPARATIONS_ACROSS),
            count: self.site_count,
        }
    }
}

fn within(setting: Setting, value: f64, range: RangeInclusive<f64>) -> Result<(), Diagnostic> {
    if range.contains(&value) {
        return Ok(());
    }
    let problem = format!("{setting} is {value}; it must be from {} to {}", range.start(), range.end());
    Err(Diagnostic::new(Code::InvalidValue, problem))
}

fn ranked(maps: &Maps, site: &Site, rank: usize) -> RankedSite {
    let Site { place, pixel: (column, row), ground_m, sun_mean, earth_mean, longest_dark_h, slope_deg } =
        *site;
    let (latitude, longitude) = (place.latitude_deg, place.longitude_deg);
    RankedSite {
        rank,
        latitude,
        longitude,
        ground_m,
        sun_mean,
        earth_mean,
        longest_dark_h,
        slope_deg,
        column,
        row,
        longest_blackout_h: maps.at_site(MapKind::LongestBlackout, site).unwrap_or(f32::NAN),
        sun_and_earth: maps.at_site(MapKind::SunAndEarth, site).unwrap_or(f32::NAN),
        shadow_distance_m: maps.at_site(MapKind::ShadowDistance, site),
    }
}
