//! The Sun and the Earth as a site sees them.

use std::{ops::Range, path::PathBuf, sync::Arc};

use perilune_frames::{BodyId, Code, Diagnostic, LatLon, Setting};
use perilune_sky::{Cadence, Ephemeris, Epoch, SkyError};
use perilune_survey::{Lookout, SkyReading};
use perilune_terrain::{Terrain, TerrainSpec};
use rayon::prelude::*;
use serde::Serialize;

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
/// Threads make a block of rows each, and a batch of blocks is handed on before the next begins.
const ROWS_A_BLOCK: usize = 512;
const ROWS_A_BATCH: usize = 64 * ROWS_A_BLOCK;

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
        Self { site, mast_m: 0.0, start, duration_s: 0.0, every: None, body, terrain, kernels: Vec::new() }
    }

    /// Computes every row, and returns them together. Progress is in rows.
    pub fn run(&self, monitor: &Monitor) -> Result<SkyTable, Diagnostic> {
        let (mut context, mut rows) = (Context::new(monitor), Vec::new());
        self.series(&mut context)?.each_block(
            monitor,
            |block| block,
            |block| {
                rows.extend(block);
                Ok::<_, Diagnostic>(())
            },
        )?;
        Ok(SkyTable { rows, warnings: context.warnings })
    }

    /// Hands `write` the table as CSV, a piece at a time, so that memory does not grow with its length.
    /// Progress is in rows, and warnings go to the monitor alone.
    pub fn write_csv<E: From<Diagnostic>>(
        &self,
        monitor: &Monitor,
        mut write: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        let series = self.series(&mut Context::new(monitor))?;
        write(&format!("utc,et_s,ground_m,{}\n", SkyReading::COLUMNS.join(",")))?;
        let cells = |row: SkyRow| (row.epoch.to_string(), row.et_s, row.ground_m, row.reading.values());
        series.each_block(monitor, |block| csv_rows(block.into_iter().map(cells)), |text| write(&text))
    }

    /// Finds the spans of light, darkness, Earth view and eclipse. Their ends are solved for, so they do
    /// not depend on [`every`](Self::every).
    pub fn windows(&self, monitor: &Monitor) -> Result<SkyWindows, Diagnostic> {
        let mut context = Context::new(monitor);
        let View { ephemeris, lookout, .. } = self.view(&mut context)?;
        let windows = lookout.windows(&ephemeris, self.start, self.start.plus_s(self.duration_s))?;
        Ok(SkyWindows::new(&windows, self.duration_s, context.warnings))
    }

    fn view(&self, context: &mut Context) -> Result<View, Diagnostic> {
        if !(0.0..f64::INFINITY).contains(&self.duration_s) {
            let problem = format!("{} is {} s; it must be 0 or more", Setting::Duration, self.duration_s);
            return Err(Diagnostic::new(Code::InvalidValue, problem));
        }
        let ephemeris = load_kernels(&self.kernels, context)?;
        let end = self.start.plus_s(self.duration_s);
        ephemeris.check_span(self.start, end)?;

        let terrain = self.ground(&ephemeris, context)?;
        let Standpoint { ground_m, eye_m } = Standpoint::new(&terrain, self.site, self.mast_m, context)?;
        let lookout = Lookout::new(Arc::new(terrain), self.body, eye_m);
        for epoch in [self.start, end] {
            ephemeris.state(self.body, BodyId::SUN, epoch)?;
        }
        context.warn(lookout.diagnostic());
        Ok(View { ephemeris, lookout, ground_m })
    }

    fn ground(&self, ephemeris: &Ephemeris, context: &mut Context) -> Result<Terrain, Diagnostic> {
        let (body, option) = (self.body, Setting::Body);
        let (code, problem) = match ephemeris.body(body) {
            _ if body == BodyId::MOON => return load_terrain(&self.terrain, context),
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

    fn series(&self, context: &mut Context) -> Result<Series<'_>, Diagnostic> {
        let view = self.view(context)?;
        let usual_s = if self.duration_s < 86_400.0 { 60.0 } else { 3600.0 };
        let every = self.every.unwrap_or(Cadence::of_seconds(usual_s));
        let every_s = every.nominal_s();
        if !(SHORTEST_STEP_S..f64::INFINITY).contains(&every_s) {
            let problem =
                format!("{} is {every_s} s; rows must be at least {SHORTEST_STEP_S} s apart", Setting::Every);
            return Err(Diagnostic::new(Code::InvalidValue, problem));
        }
        outputs::check_rows(self.duration_s, every_s)?;
        Ok(Series { job: self, view, every })
    }
}

struct View {
    ephemeris: Ephemeris,
    lookout: Lookout,
    ground_m: f64,
}

/// The sky at even steps.
struct Series<'a> {
    job: &'a SkyJob,
    view: View,
    every: Cadence,
}

impl Series<'_> {
    /// Computes blocks of rows and `convert`s them in parallel, and gives them to `take` in order.
    fn each_block<T: Send, E: From<Diagnostic>>(
        &self,
        monitor: &Monitor,
        convert: impl Fn(Vec<SkyRow>) -> T + Sync,
        mut take: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let rows = self.every.count(self.job.start, self.job.duration_s) as usize;
        for first in (0..rows).step_by(ROWS_A_BATCH) {
            let last = rows.min(first + ROWS_A_BATCH);
            let starts = (first..last).into_par_iter().step_by(ROWS_A_BLOCK);
            let blocks: Vec<_> =
                starts.map(|start| self.block(start..last.min(start + ROWS_A_BLOCK)).map(&convert)).collect();
            for block in blocks {
                take(block?)?;
            }
            monitor.progress(last as f64, Some(rows as f64))?;
        }
        Ok(())
    }

    fn block(&self, rows: Range<usize>) -> Result<Vec<SkyRow>, Diagnostic> {
        let (View { ephemeris, lookout, ground_m }, SkyJob { start, duration_s, .. }) =
            (&self.view, self.job);
        let row = |index: usize| {
            let epoch = match self.every.is_utc() {
                true => self.every.epoch(*start, index as u64),
                false => start.plus_s(self.every.offset_s(*start, index as u64).min(*duration_s)),
            };
            let reading =
                lookout.read(&ephemeris.sample(epoch)?).ok_or(SkyError::UnknownObject(lookout.body()))?;
            Ok(SkyRow { epoch, et_s: epoch.et_s(), ground_m: *ground_m, reading })
        };
        rows.map(row).collect()
    }
}
