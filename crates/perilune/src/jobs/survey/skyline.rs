//! One site's skyline.

use perilune_frames::{Code, Diagnostic, LatLon, Setting};
use perilune_terrain::TerrainSpec;
use serde::Serialize;

use super::ground::{Standpoint, csv_rows, load_terrain};
use crate::jobs::{context::Context, monitor::Monitor};

/// One every thousandth of a degree.
const MOST_AZIMUTHS: usize = 360_000;

/// Finds the elevation of the horizon all round a site on the Moon.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SkylineJob {
    /// Where the eye stands.
    pub site: LatLon,
    /// The eye's height above the ground.
    pub mast_m: f64,
    /// How many even steps of azimuth. It is 360 at first.
    pub azimuths: usize,
    /// The ground.
    pub terrain: TerrainSpec,
}

/// The horizon at one azimuth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SkylinePoint {
    /// Clockwise from north.
    pub azimuth_deg: f64,
    /// Above the eye's horizontal.
    pub elevation_deg: f64,
    /// Along the reference sphere, to the ground that sets it.
    pub distance_m: f64,
    /// Where that ground comes from, such as `dem` or `global`.
    pub source: &'static str,
}

/// What a [`SkylineJob`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SkylineTable {
    /// One for each azimuth, from north.
    pub points: Vec<SkylinePoint>,
    /// What the skyline should be weighed by.
    pub warnings: Vec<Diagnostic>,
}

impl SkylineJob {
    /// The skyline from the built-in ground at a site.
    pub fn new(site: LatLon) -> Self {
        Self { site, mast_m: 0.0, azimuths: 360, terrain: TerrainSpec::default() }
    }

    /// Casts a ray at each azimuth.
    pub fn run(&self, monitor: &Monitor) -> Result<SkylineTable, Diagnostic> {
        self.run_at(&[self.site], monitor)
    }

    /// Casts the rays from each of these sites in place of the job's own, and lists the points site by site.
    /// Progress is in sites.
    pub fn run_at(&self, sites: &[LatLon], monitor: &Monitor) -> Result<SkylineTable, Diagnostic> {
        let mut context = Context::new(monitor);
        let mut terrain =
            load_terrain(&self.terrain, sites.first().copied().unwrap_or(self.site), &mut context)?;
        if !(1..=MOST_AZIMUTHS).contains(&self.azimuths) {
            let problem =
                format!("{} is {}; it must be from 1 to {MOST_AZIMUTHS}", Setting::Azimuths, self.azimuths);
            return Err(Diagnostic::new(Code::InvalidValue, problem));
        }
        let mut points = Vec::new();
        for (done, site) in sites.iter().enumerate() {
            monitor.progress(done as f64, Some(sites.len() as f64))?;
            if !terrain.is_about(*site) {
                terrain = load_terrain(&self.terrain, *site, &mut context)?;
            }
            let eye_m = Standpoint::new(&terrain, *site, self.mast_m, &mut context)?.eye_m;
            let skyline = terrain.skyline(eye_m, self.azimuths);
            context.warn(skyline.diagnostic_at(*site));
            points.extend(skyline.points().map(|(azimuth_deg, horizon)| SkylinePoint {
                azimuth_deg,
                elevation_deg: horizon.elevation_deg,
                distance_m: horizon.distance_m,
                source: horizon.source.name(),
            }));
        }
        Ok(SkylineTable { points, warnings: context.warnings })
    }
}

impl SkylineTable {
    /// The azimuths and elevations as CSV and, `with_sources`, the distances and sources too.
    pub fn csv(&self, with_sources: bool) -> String {
        if with_sources {
            return "azimuth_deg,elevation_deg,distance_m,source\n".to_owned()
                + csv_rows(&self.points).as_str();
        }
        let angles = self.points.iter().map(|point| (point.azimuth_deg, point.elevation_deg));
        "azimuth_deg,elevation_deg\n".to_owned() + csv_rows(angles).as_str()
    }
}
