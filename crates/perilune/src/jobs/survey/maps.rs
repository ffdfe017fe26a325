//! Maps of light and temperature over a DEM, and the sites that they favour.

use std::{collections::BTreeMap, ops::RangeInclusive, path::PathBuf};

use perilune_frames::{Code, Diagnostic, Setting};
use perilune_sky::Epoch;
use perilune_survey::{
    HIGHLAND_ALBEDO, check_albedo,
    raster::{self, Footprint, MapKind, MapRequest, Maps, Quantity, Site, SiteLimits, TemperatureKind},
};
use perilune_terrain::{Region, TerrainSpec};
use serde::Serialize;

use super::{
    ground::{load_kernels, load_raster_terrain},
    shards::Shards,
};
use crate::jobs::{
    Shard,
    context::Context,
    monitor::Monitor,
    outputs::{Reserved, unwritable},
};

/// Unless the job says otherwise, the raster is this many separations across.
const SEPARATIONS_ACROSS: f64 = 30.0;
/// With temperatures, the maps of light are about this share of the work.
const LIGHT_SHARE: f64 = 0.1;

/// Maps sunlight, Earth view, darkness and slope over the first DEM, and ranks the sites within limits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapJob {
    /// The ground. The maps lie on the grid of its first DEM.
    pub terrain: TerrainSpec,
    /// The part of that DEM to cover, if not all of it.
    pub region: Option<Region>,
    /// The one part of the work to do. Its tiles are kept in a folder beside `out`, and no other file is written.
    pub shard: Option<Shard>,
    /// Whether to write the files from the tiles that the shards kept.
    pub merge: bool,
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
    /// The ground about each site by which it is limited and ranked. With none, that is its own pixel.
    pub footprint: Option<Footprint>,
    /// The least distance between two sites. By default it is a thirtieth of the raster's side, or the
    /// footprint's length if that is more.
    pub separation_m: Option<f64>,
    /// The most sites to list. It is 20 at first.
    pub site_count: usize,
    /// Whether to write a band of the Sun's and of the Earth's visibility for each epoch too, and a film of them.
    pub series: bool,
    /// Whether to map the ground's temperature too, and where ice is stable.
    pub temperature: bool,
    /// The ground's albedo under an overhead Sun, for its temperature. It is the highlands' 0.12 at first.
    pub albedo: f64,
    /// Whether the pictures shade the relief, as they do at first. Shading moves colours from the legend's.
    pub shading: bool,
    /// The command that the user gave, which the GeoTIFFs record.
    pub command: Option<String>,
}

/// A pixel of the maps that meets the limits. It serialises with the columns of `sites.csv`.
#[derive(Clone, Debug, PartialEq, Serialize)]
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
    /// The RMS height of the 3 x 3 pixels about it from the plane that fits them best.
    pub roughness_m: f32,
    /// The figures of its footprint, if the job has one, by column: `sun_mean_worst` and its like.
    #[serde(flatten)]
    pub footprint: BTreeMap<String, Option<f32>>,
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
    /// The area that stays cold enough for ice, if temperatures were mapped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ice_stable_m2: Option<f64>,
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
            region: None,
            shard: None,
            merge: false,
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
            footprint: None,
            separation_m: None,
            site_count: 20,
            series: false,
            temperature: false,
            albedo: HIGHLAND_ALBEDO,
            shading: true,
            command: None,
        }
    }

    /// Computes the maps and writes them. No file takes its name until all are whole. Progress is a share of 1.
    pub fn run(&self, monitor: &Monitor) -> Result<MapOutcome, Diagnostic> {
        within(Setting::MaxSlope, self.max_slope_deg, 0.0..=90.0)?;
        within(Setting::MinSun, self.min_sun, 0.0..=1.0)?;
        within(Setting::MinEarth, self.min_earth, 0.0..=1.0)?;
        check_albedo(self.albedo)?;
        let mut context = Context::new(monitor);
        let terrain = load_raster_terrain(&self.terrain, self.region, &mut context)?;
        let ephemeris = load_kernels(&self.kernels, &mut context)?;
        let Self { mast_m, start, duration_s, every_s, azimuths, .. } = *self;
        let request = MapRequest { mast_m, start, duration_s, every_s, azimuths };
        request.check(&terrain, &ephemeris)?;
        if self.series {
            request.check_series(&terrain)?;
        }
        if let Some((footprint, dem)) = self.footprint.zip(terrain.first_dem()) {
            context.warn(footprint.check(dem.grid())?);
        }
        if self.series && (self.shard.is_some() || self.merge) {
            let problem = "a series cannot be made in shards; split its span of time among several jobs";
            return Err(Diagnostic::new(Code::Conflict, problem));
        }
        let inputs = (request, ephemeris.sources(), self.temperature.then_some(self.albedo));
        let shards = Shards::new(&self.out, (self.shard, self.merge), &terrain, &inputs)?;
        self.check_outputs(&context)?;
        context.warn(raster::diagnostics(&terrain, mast_m));
        context.warn(request.diagnostics());
        context.warn(request.temperature_diagnostic().filter(|_| self.temperature));

        let command = self.command.as_deref().unwrap_or("map");
        let light_share = if self.temperature { LIGHT_SHARE } else { 1.0 };
        let progress = |done: f64| monitor.progress(light_share * done, Some(1.0)).is_ok();
        let (maps, series) = if self.series {
            let (maps, series) =
                Maps::with_series(&terrain, &ephemeris, request, &self.out, command, &progress)?;
            (maps, Some(series))
        } else {
            (
                Maps::in_parts(&terrain, &ephemeris, request, &shards.parts, &progress)?
                    .with_command(command),
                None,
            )
        };
        let mut maps = maps.with_shading(self.shading);
        if self.temperature {
            let progress =
                |done: f64| monitor.progress(1.0 - (1.0 - LIGHT_SHARE) * (1.0 - done), Some(1.0)).is_ok();
            maps =
                maps.with_temperatures_in_parts(&terrain, &ephemeris, self.albedo, &shards.parts, &progress)?;
        }
        if let Some(footprint) = self.footprint.filter(|_| self.shard.is_none()) {
            maps = maps.with_footprint(footprint, &|_| progress(1.0))?;
        }
        let mut sites = Vec::new();
        if self.shard.is_none() {
            sites = maps.best_sites(&self.limits(&maps));
            monitor.check()?;
            maps.write_with(&self.out, &sites, series)?;
        }
        shards.finish()?;
        if sites.is_empty() && self.site_count > 0 && self.shard.is_none() {
            let (slope, sun, earth, dark) =
                (Setting::MaxSlope, Setting::MinSun, Setting::MinEarth, Setting::MaxDark);
            let what =
                if self.footprint.is_some() { "footprint that lies wholly on the map" } else { "pixel" };
            let problem = format!("no {what} meets the limits; loosen {slope}, {sun}, {earth} or {dark}");
            context.warn([Diagnostic::new(Code::Doubtful, problem)]);
        }
        Ok(MapOutcome {
            epochs: request.epochs()?,
            best_sun: maps.values(Quantity::SunMean).iter().copied().fold(0.0, f32::max),
            never_lit_m2: maps.shadowed_area_m2(),
            ice_stable_m2: maps.ice_stable_area_m2(),
            sites: sites.iter().zip(1..).map(|(site, rank)| ranked(&maps, site, rank)).collect(),
            sites_csv: maps.sites_csv(&sites),
            files: if self.shard.is_none() { self.files() } else { Vec::new() },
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
        let further = TemperatureKind::file_names().filter(|_| self.temperature);
        Maps::file_names(self.series).into_iter().chain(further).map(|name| self.out.join(name)).collect()
    }

    fn limits(&self, maps: &Maps) -> SiteLimits {
        let side_m = maps.grid().width().max(maps.grid().height()) as f64 * maps.grid().pixel_m();
        let length_m = self.footprint.map_or(0.0, |footprint| 2.0 * footprint.ellipse().semi_major_m());
        SiteLimits {
            max_slope_deg: self.max_slope_deg,
            min_sun: self.min_sun,
            min_earth: self.min_earth,
            max_dark_h: self.max_dark_s.map_or(f64::INFINITY, |dark_s| dark_s / 3600.0),
            separation_m: self.separation_m.unwrap_or(length_m.max(side_m / SEPARATIONS_ACROSS)),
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
        roughness_m: maps.at_site(MapKind::Roughness, site).unwrap_or(f32::NAN),
        footprint: maps.footprint_figures(site).into_iter().collect(),
    }
}
