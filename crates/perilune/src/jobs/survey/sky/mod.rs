//! The Sun and the Earth as a site sees them.

mod series;

use std::{path::PathBuf, sync::Arc};

use perilune_frames::{BodyId, Code, Diagnostic, LatLon, Setting};
use perilune_sky::{Cadence, Ephemeris, Epoch};
use perilune_survey::{GroundTemperature, HIGHLAND_ALBEDO, Lookout, SkyReading};
use perilune_terrain::{Terrain, TerrainSpec};
use serde::Serialize;

use self::series::{Series, Steps, View};
use super::{
    ground::{Standpoint, csv_rows, load_kernels, load_terrain},
    windows::SkyWindows,
};
use crate::jobs::{
    context::{Context, as_text},
    monitor::Monitor,
    outputs,
};

/// The `utc` column's resolution.
const SHORTEST_STEP_S: f64 = 1e-3;

/// Tabulates the Sun and the Earth as a site sees them, or finds its windows of light and Earth view.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SkyJob {
    /// Where the eye stands.
    pub site: LatLon,
    /// The eye's height above the ground.
    pub mast_m: f64,
    /// The first epoch.
    pub start: Epoch,
    /// How long to tabulate. At 0 there is one row.
    pub duration_s: f64,
    /// The time between rows. By default it is an hour, or a minute for less than a day.
    pub every: Option<Cadence>,
    /// The body that the site is on. Any but the Moon is a smooth sphere.
    pub body: BodyId,
    /// The Moon's ground.
    pub terrain: TerrainSpec,
    /// SPICE kernels, besides the built-in ones.
    pub kernels: Vec<PathBuf>,
    /// Whether each row has the temperature of the ground beneath the eye. The body must be the Moon.
    pub temperature: bool,
    /// The ground's albedo under an overhead Sun, for its temperature. It is the highlands' 0.12 at first.
    pub albedo: f64,
}

/// The sky at one epoch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SkyRow {
    /// The epoch, which is serialised as UTC.
    #[serde(rename = "utc", serialize_with = "as_text")]
    pub epoch: Epoch,
    /// The epoch in TDB seconds past J2000.
    pub et_s: f64,
    /// The ground's height above the reference sphere.
    pub ground_m: f64,
    /// The Sun and the Earth.
    #[serde(flatten)]
    pub reading: SkyReading,
    /// The temperature of the ground, if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ground_k: Option<f64>,
}

/// The rows of a [`SkyJob`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SkyTable {
    /// One for each step, up to and including the duration.
    pub rows: Vec<SkyRow>,
    /// What the rows should be weighed by.
    pub warnings: Vec<Diagnostic>,
}

impl SkyJob {
    /// The sky at one epoch, from the built-in ground at a site on the Moon.
    pub fn new(site: LatLon, start: Epoch) -> Self {
        let (body, terrain) = (BodyId::MOON, TerrainSpec::default());
        Self {
            site,
            mast_m: 0.0,
            start,
            duration_s: 0.0,
            every: None,
            body,
            terrain,
            kernels: Vec::new(),
            temperature: false,
            albedo: HIGHLAND_ALBEDO,
        }
    }

    /// Computes every row, and returns them together. Progress is in rows.
    pub fn run(&self, monitor: &Monitor) -> Result<SkyTable, Diagnostic> {
        self.run_at(&[self.site], None, monitor)
    }

    /// Computes the rows of each of these sites in place of the job's own, and lists them site by site. Given
    /// `epochs`, there is a row for each of those in place of even steps. Progress is in rows.
    pub fn run_at(
        &self,
        sites: &[LatLon],
        epochs: Option<&[Epoch]>,
        monitor: &Monitor,
    ) -> Result<SkyTable, Diagnostic> {
        let (mut context, mut rows) = (Context::new(monitor), Vec::new());
        let (world, steps) = (self.world(epochs, &mut context)?, self.steps(epochs)?);
        let total = (sites.len() * steps.count) as f64;
        outputs::check_rows(total, 1.0)?;
        for site in sites {
            let series = Series { job: self, view: self.view(&world, *site, &mut context)?, steps };
            series.each_block(
                |block| block,
                |block| {
                    rows.extend(block);
                    monitor.progress(rows.len() as f64, Some(total))
                },
            )?;
        }
        Ok(SkyTable { rows, warnings: context.warnings })
    }

    /// Hands `write` the table as CSV, a piece at a time, so that memory does not grow with its length.
    /// Progress is in rows, and warnings go to the monitor alone.
    pub fn write_csv<E: From<Diagnostic>>(
        &self,
        monitor: &Monitor,
        mut write: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut context = Context::new(monitor);
        let world = self.world(None, &mut context)?;
        let series =
            Series { job: self, view: self.view(&world, self.site, &mut context)?, steps: self.steps(None)? };
        let further = if self.temperature { ",ground_k" } else { "" };
        write(&format!("utc,et_s,ground_m,{}{further}\n", SkyReading::COLUMNS.join(",")))?;
        // An empty list adds no cell.
        let cells = |row: SkyRow| {
            (
                row.epoch.to_string(),
                row.et_s,
                row.ground_m,
                row.reading.values(),
                Vec::from_iter(row.ground_k),
            )
        };
        let mut done = 0;
        series.each_block(
            |block| (block.len(), csv_rows(block.into_iter().map(cells))),
            |(rows, text)| {
                write(&text)?;
                done += rows;
                Ok(monitor.progress(done as f64, Some(series.steps.count as f64))?)
            },
        )
    }

    /// Finds the spans of light, darkness, Earth view and eclipse. Their ends are solved for, so they do
    /// not depend on [`every`](Self::every).
    pub fn windows(&self, monitor: &Monitor) -> Result<SkyWindows, Diagnostic> {
        let mut context = Context::new(monitor);
        let world = self.world(None, &mut context)?;
        self.windows_from(&world, self.site, context)
    }

    /// Finds the windows of each of these sites in place of the job's own. Progress is in sites.
    pub fn windows_at(&self, sites: &[LatLon], monitor: &Monitor) -> Result<Vec<SkyWindows>, Diagnostic> {
        let world = self.world(None, &mut Context::new(monitor))?;
        let of_site = |(done, site): (usize, &LatLon)| {
            monitor.progress(done as f64, Some(sites.len() as f64))?;
            self.windows_from(&world, *site, Context::new(monitor))
        };
        sites.iter().enumerate().map(of_site).collect()
    }

    fn windows_from(
        &self,
        world: &World,
        site: LatLon,
        mut context: Context,
    ) -> Result<SkyWindows, Diagnostic> {
        let View { ephemeris, lookout, .. } = self.view(world, site, &mut context)?;
        let windows = lookout.windows(ephemeris, self.start, self.start.plus_s(self.duration_s))?;
        Ok(SkyWindows::new(&windows, self.duration_s, context.warnings))
    }

    fn world(&self, epochs: Option<&[Epoch]>, context: &mut Context) -> Result<World, Diagnostic> {
        if !(0.0..f64::INFINITY).contains(&self.duration_s) {
            let problem = format!("{} is {} s; it must be 0 or more", Setting::Duration, self.duration_s);
            return Err(Diagnostic::new(Code::InvalidValue, problem));
        }
        let ephemeris = load_kernels(&self.kernels, context)?;
        let listed = |pick: fn(f64, f64) -> f64| epochs?.iter().map(|epoch| epoch.et_s()).reduce(pick);
        let first = listed(f64::min).map_or(self.start, Epoch::from_et_s);
        let last = listed(f64::max).map_or(self.start.plus_s(self.duration_s), Epoch::from_et_s);
        ephemeris.check_span(first, last)?;
        let terrain = Arc::new(self.ground(&ephemeris, context)?);
        for epoch in [first, last] {
            ephemeris.state(self.body, BodyId::SUN, epoch)?;
        }
        Ok(World { ephemeris, terrain })
    }

    fn view<'a>(
        &self,
        world: &'a World,
        site: LatLon,
        context: &mut Context,
    ) -> Result<View<'a>, Diagnostic> {
        let terrain = match world.terrain.is_about(site) {
            true => world.terrain.clone(),
            false => Arc::new(load_terrain(&self.terrain, site, context)?),
        };
        let Standpoint { ground_m, eye_m } = Standpoint::new(&terrain, site, self.mast_m, context)?;
        let lookout = Lookout::new(terrain.clone(), self.body, eye_m);
        context.warn(lookout.diagnostic());
        Ok(View { ephemeris: &world.ephemeris, terrain, site, lookout, ground_m })
    }

    fn ground(&self, ephemeris: &Ephemeris, context: &mut Context) -> Result<Terrain, Diagnostic> {
        let (body, option) = (self.body, Setting::Body);
        let (code, problem) = match ephemeris.body(body) {
            _ if body == BodyId::MOON => return load_terrain(&self.terrain, self.site, context),
            _ if body == BodyId::SUN => {
                (Code::InvalidValue, format!("the Sun has no sunrise; give {option} a planet or a moon"))
            }
            _ if !self.terrain.dems.is_empty() => (
                Code::Conflict,
                format!("{} is for the Moon; {option} {body} is a smooth sphere", Setting::Dems),
            ),
            Some(known) => return Ok(Terrain::sphere(known.radius_m)),
            None => {
                let remedy = format!("add them with {}", Setting::Kernels);
                (
                    Code::NotCovered,
                    format!("the kernels give no path or no radius for {option} {body}; {remedy}"),
                )
            }
        };
        Err(Diagnostic::new(code, problem))
    }

    fn steps<'a>(&self, listed: Option<&'a [Epoch]>) -> Result<Steps<'a>, Diagnostic> {
        let usual_s = if self.duration_s < 86_400.0 { 60.0 } else { 3600.0 };
        let every = self.every.unwrap_or(Cadence::of_seconds(usual_s));
        let every_s = every.nominal_s();
        if !(SHORTEST_STEP_S..f64::INFINITY).contains(&every_s) {
            let problem =
                format!("{} is {every_s} s; rows must be at least {SHORTEST_STEP_S} s apart", Setting::Every);
            return Err(Diagnostic::new(Code::InvalidValue, problem));
        }
        outputs::check_rows(self.duration_s, every_s)?;
        let count = listed.map_or_else(|| every.count(self.start, self.duration_s) as usize, <[Epoch]>::len);
        Ok(Steps { every, listed, count })
    }

    fn ground_temperature(&self, view: &View<'_>, start: Epoch) -> Result<GroundTemperature, Diagnostic> {
        if self.body != BodyId::MOON {
            let (temperature, option, body) = (Setting::Temperature, Setting::Body, self.body);
            let problem =
                format!("{temperature} is for the Moon's regolith; leave it out with {option} {body}");
            return Err(Diagnostic::new(Code::Conflict, problem));
        }
        GroundTemperature::new(view.terrain.clone(), view.ephemeris, view.site, self.albedo, start)
    }
}

/// What all of a job's sites share.
struct World {
    ephemeris: Ephemeris,
    terrain: Arc<Terrain>,
}
