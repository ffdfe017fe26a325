//! The terrain and the kernels of a survey, and where a site and a mast put the eye.

use std::path::PathBuf;

use glam::DVec3;
use perilune_frames::{Code, Diagnostic, Geodetic, LatLon, Setting};
use perilune_sky::Ephemeris;
use perilune_terrain::{Region, Terrain, TerrainSpec};

use crate::jobs::{context::Context, monitor::Monitor};

/// Beyond the Moon's sphere of influence.
const TALLEST_MAST_M: f64 = 1e8;

/// The ground for work at a place.
pub(super) fn load_terrain(
    spec: &TerrainSpec,
    place: LatLon,
    context: &mut Context,
) -> Result<Terrain, Diagnostic> {
    Ok(noted(Terrain::load_about(spec, place)?, context))
}

/// The ground for rasters over the first DEM, or over a region of it.
pub(super) fn load_raster_terrain(
    spec: &TerrainSpec,
    region: Option<Region>,
    context: &mut Context,
) -> Result<Terrain, Diagnostic> {
    let terrain = region.map_or_else(|| Terrain::load(spec), |region| Terrain::load_region(spec, region))?;
    Ok(noted(terrain, context))
}

fn noted(terrain: Terrain, context: &mut Context) -> Terrain {
    context.warn(terrain.diagnostics().iter().cloned());
    terrain
}

/// The ground's height above the reference sphere at each place, or none where there is no ground. Warnings go
/// to the monitor.
pub fn heights(
    terrain: &TerrainSpec,
    places: &[LatLon],
    monitor: &Monitor,
) -> Result<Vec<Option<f64>>, Diagnostic> {
    let mut context = Context::new(monitor);
    let (mut heights_m, mut left) = (vec![None; places.len()], Vec::from_iter(0..places.len()));
    // A large DEM is read about one place at a time.
    while let Some(&first) = left.first() {
        monitor.check()?;
        let (ground, near);
        ground = load_terrain(terrain, places[first], &mut context)?;
        (near, left) = left
            .into_iter()
            .partition::<Vec<_>, _>(|&index| index == first || ground.is_fine_at(places[index]));
        context.warn(near.iter().find_map(|&index| ground.coverage_diagnostic(places[index])));
        near.into_iter().for_each(|index| heights_m[index] = ground.height(places[index]));
    }
    Ok(heights_m)
}

pub(super) fn load_kernels(kernels: &[PathBuf], context: &mut Context) -> Result<Ephemeris, Diagnostic> {
    let ephemeris = Ephemeris::load(kernels)?;
    context.warn(ephemeris.diagnostics().iter().cloned());
    Ok(ephemeris)
}

/// An eye above the ground.
pub(super) struct Standpoint {
    /// The ground's height above the reference sphere.
    pub ground_m: f64,
    /// The eye, in the body-fixed frame.
    pub eye_m: DVec3,
}

impl Standpoint {
    /// Places the eye, and warns if the elevation models miss the site.
    pub fn new(
        terrain: &Terrain,
        site: LatLon,
        mast_m: f64,
        context: &mut Context,
    ) -> Result<Self, Diagnostic> {
        if !(0.0..=TALLEST_MAST_M).contains(&mast_m) {
            let problem =
                format!("{} {mast_m} is outside 0 to {TALLEST_MAST_M} m above the ground", Setting::Mast);
            return Err(Diagnostic::new(Code::InvalidValue, problem));
        }
        let ground_m = terrain.height(site).ok_or_else(|| {
            let (dems, place, base) = (Setting::Dems, Setting::Site, Setting::Base);
            let problem = format!("no {dems} covers {site}; move {place}, or use {base} global or sphere");
            Diagnostic::new(Code::NotCovered, problem)
        })?;
        context.warn(terrain.coverage_diagnostic(site));
        let eye_m = Geodetic { place: site, height_m: ground_m + mast_m }.position(terrain.radius_m());
        Ok(Self { ground_m, eye_m })
    }
}

/// Rows as CSV text, with no header.
pub(super) fn csv_rows<R: serde::Serialize>(rows: impl IntoIterator<Item = R>) -> String {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    // The rows are flat tuples of one length, and the writer is memory, so nothing here can fail.
    rows.into_iter().for_each(|row| _ = table.serialize(row));
    String::from_utf8(table.into_inner().unwrap_or_default()).unwrap_or_default()
}
