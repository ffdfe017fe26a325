//! `perilune sky`.

use std::{
    io::{self, IsTerminal, Write},
    ops::Range,
    sync::Arc,
};

use perilune_frames::{BodyId, LatLon};
use perilune_sky::{Ephemeris, Epoch, SkyError, format_duration, parse_duration};
use perilune_survey::{EventKind, Lookout, SkyReading, Window, WindowKind, WindowTotals};
use perilune_terrain::Terrain;
use rayon::prelude::*;

use super::{
    Failure, Outcome,
    options::{KernelArgs, TerrainArgs},
    outputs,
    standpoint::Standpoint,
    terminal,
};

const EXAMPLES: &str = "\
Examples:
  perilune sky --site 0.6875,23.4333 --epoch '1969-07-20 20:17:39'
  perilune sky --site -89.5,-137 --mast 2 --epoch 2027-03-01 --duration 30d --every 1h > sky.csv
  perilune sky --site 18.56N,61.81E --epoch 2025-03-02 --duration 15d --windows";

/// The `utc` column's resolution.
const SHORTEST_STEP_S: f64 = 1e-3;
/// Threads format a block of rows each, and a batch of blocks is written before the next begins.
const ROWS_A_BLOCK: usize = 512;
const ROWS_A_BATCH: usize = 64 * ROWS_A_BLOCK;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Latitude and east longitude in degrees, such as -89.5,222 or 89.5S,138W
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true)]
    site: LatLon,
    /// The eye's height above the ground, in metres
    #[arg(long, value_name = "M", default_value_t = 0.0, allow_negative_numbers = true)]
    mast: f64,
    /// The start, in UTC unless it says otherwise, such as 2027-03-01T12:00
    #[arg(long, value_name = "T")]
    epoch: Epoch,
    /// How long to tabulate, such as 6h, 29.5d or 18.6y [default: one row]
    #[arg(long, value_name = "D", value_parser = parse_duration, allow_hyphen_values = true)]
    duration: Option<f64>,
    /// The time between rows [default: 1h, or 1min for less than a day]
    #[arg(long, value_name = "S", value_parser = parse_duration, allow_hyphen_values = true, requires = "duration")]
    every: Option<f64>,
    /// List the spans of light, darkness, Earth view and eclipse instead. Their ends are solved for, whatever --every is
    #[arg(long, requires = "duration")]
    windows: bool,
    /// The body, by name or NAIF id. Any but the Moon is a smooth sphere
    #[arg(long, default_value = "Moon")]
    body: BodyId,
    #[command(flatten)]
    terrain: TerrainArgs,
    #[command(flatten)]
    kernels: KernelArgs,
}

pub fn run(args: Args) -> Outcome {
    let ephemeris = args.kernels.load()?;
    let duration_s = args.duration.unwrap_or(0.0);
    let end = args.epoch.plus_s(duration_s);
    ephemeris.check_span(args.epoch, end)?;

    let terrain = ground(&args, &ephemeris)?;
    let Standpoint { ground_m, eye_m } = Standpoint::new(&terrain, args.site, args.mast)?;
    let lookout = Lookout::new(Arc::new(terrain), args.body, eye_m);
    for epoch in [args.epoch, end] {
        ephemeris.state(args.body, BodyId::SUN, epoch)?;
    }
    terminal::warn(lookout.warning());

    if args.windows {
        return write_windows(&lookout.windows(&ephemeris, args.epoch, end)?, duration_s);
    }
    let every_s = args.every.unwrap_or(if duration_s < 86_400.0 { 60.0 } else { 3600.0 });
    Series { ephemeris, lookout, ground_m, start: args.epoch, duration_s, every_s }.write()
}

fn ground(args: &Args, ephemeris: &Ephemeris) -> Outcome<Terrain> {
    if args.body == BodyId::MOON {
        return args.terrain.load();
    }
    if args.body == BodyId::SUN {
        return Err(Failure::input("the Sun has no sunrise; give --body a planet or a moon"));
    }
    if !args.terrain.dems.is_empty() {
        return Err(Failure::input(format!(
            "--dem is for the Moon; --body {} is a smooth sphere",
            args.body
        )));
    }
    let body = ephemeris.body(args.body).ok_or_else(|| {
        Failure::input(format!(
            "the kernels give no path or no radius for --body {}; add them with --kernel",
            args.body
        ))
    })?;
    Ok(Terrain::sphere(body.radius_m))
}

/// The sky columns at even steps.
struct Series {
    ephemeris: Ephemeris,
    lookout: Lookout,
    ground_m: f64,
    start: Epoch,
    duration_s: f64,
    every_s: f64,
}

impl Series {
    fn write(&self) -> Outcome {
        let rows = self.row_count()?;
        let mut out = terminal::Stdout;
        writeln!(out, "utc,et_s,ground_m,{}", SkyReading::COLUMNS.join(","))?;
        // On a terminal the rows are their own progress.
        let progress = (!io::stdout().is_terminal()).then(|| terminal::progress(rows as u64));
        for first in (0..rows).step_by(ROWS_A_BATCH) {
            let last = rows.min(first + ROWS_A_BATCH);
            let starts = (first..last).into_par_iter().step_by(ROWS_A_BLOCK);
            let blocks: Vec<_> =
                starts.map(|start| self.block(start..last.min(start + ROWS_A_BLOCK))).collect();
            for block in blocks {
                out.write_all(&block?)?;
            }
            progress.iter().for_each(|bar| bar.set_position(last as u64));
        }
        Ok(())
    }

    fn row_count(&self) -> Outcome<usize> {
        let every_s = self.every_s;
        if every_s < SHORTEST_STEP_S {
            return Err(Failure::input(format!(
                "--every is {every_s} s; rows must be at least {SHORTEST_STEP_S} s apart"
            )));
        }
        outputs::check_rows(self.duration_s, every_s)?;
        // 0.3 / 0.1 is just under 3, and must not lose the last row.
        let steps = (self.duration_s / every_s * (1.0 + 4.0 * f64::EPSILON)).floor();
        Ok(steps as usize + 1)
    }

    fn block(&self, rows: Range<usize>) -> Outcome<Vec<u8>> {
        let mut table =
            csv::WriterBuilder::new().has_headers(false).from_writer(Vec::with_capacity(rows.len() * 200));
        for row in rows {
            let epoch = self.start.plus_s((row as f64 * self.every_s).min(self.duration_s));
            let reading = self
                .lookout
                .read(&self.ephemeris.sample(epoch)?)
                .ok_or(SkyError::UnknownObject(self.lookout.body()))?;
            table.serialize((epoch.to_string(), epoch.et_s(), self.ground_m, reading.values()))?;
        }
        Ok(table.into_inner().map_err(csv::IntoInnerError::into_error)?)
    }
}

/// The table on standard output, and its totals on standard error.
fn write_windows(windows: &[Window], duration_s: f64) -> Outcome {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(terminal::Stdout);
    table.write_record([
        "window",
        "start_utc",
        "end_utc",
        "start_et_s",
        "end_et_s",
        "duration_s",
        "opened_by",
        "closed_by",
    ])?;
    let cause = |event: Option<EventKind>| event.map(|kind| kind.to_string());
    for window in windows {
        let Window { kind, start, end, opened_by, closed_by } = *window;
        let times = (
            start.to_string(),
            end.to_string(),
            start.et_s(),
            end.et_s(),
            (window.duration_s() * 1e3).round() / 1e3,
        );
        table.serialize((kind.to_string(), times, cause(opened_by), cause(closed_by)))?;
    }
    table.flush()?;

    for kind in WindowKind::ALL {
        let WindowTotals { count, total_s, longest_s } = WindowTotals::of(kind, windows);
        if total_s > 0.0 {
            let (percent, longest) = (100.0 * total_s / duration_s, format_duration(longest_s));
            let noun = if count == 1 { "window" } else { "windows" };
            terminal::note(format_args!(
                "{kind:<10} {percent:>6.2}% of the time in {count} {noun}, the longest {longest}"
            ));
        }
    }
    Ok(())
}
