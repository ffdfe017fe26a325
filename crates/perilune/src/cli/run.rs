//! `perilune run`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use perilune_frames::StagedFile;
use perilune_sim::{Mission, Row, Simulation, Telemetry, camera};
use perilune_sky::parse_duration;

use super::{
    Failure, Outcome, launch,
    options::{MissionArgs, scene_source, script_source},
    report, summary, terminal,
};

const EXAMPLES: &str = "\
Examples:
  perilune run
  perilune run builtin:eclipse --report eclipse.html
  perilune run lander.usda --dem site.tif --duration 30d --every 1h --telemetry sky.csv
  perilune run rover.usda --script traverse.rhai";

/// Past this a table is of no use to anyone, and `--every` was mistyped.
const MOST_ROWS: f64 = 1e8;
/// The most rows kept for the report's plots.
const MOST_PLOTTED_ROWS: usize = 4096;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A USD file, or builtin:NAME for a shipped scene
    #[arg(default_value = "builtin:malapert")]
    scene: PathBuf,
    /// A Rhai script, or builtin:NAME, to run in place of the scene's
    #[arg(long, value_name = "F.rhai")]
    script: Option<PathBuf>,
    /// Read your camera settings, which a run otherwise ignores so that it repeats anywhere
    #[arg(long)]
    user_settings: bool,
    /// Write every recorded quantity to this CSV file
    #[arg(long, value_name = "F.csv")]
    telemetry: Option<PathBuf>,
    /// Celestial time between rows [default: a round step that gives 500 rows or more; 1s with no duration]
    #[arg(long, value_name = "S", value_parser = parse_duration, allow_hyphen_values = true)]
    every: Option<f64>,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "F.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    mission: MissionArgs,
}

pub fn run(args: Args) -> Outcome {
    let mut mission = Mission::load(&scene_source(&args.scene)?, &args.mission.options())?;
    if args.telemetry.is_some() || args.report.is_some() {
        mission.every_s = Some(row_step_s(args.every, mission.duration_s)?);
    }
    let duration_s = mission.duration_s;
    let script = script_source(args.script.as_deref(), &mission)?;
    // A closed pipe is met again, and reported, at the summary.
    let print = |line: &str| _ = writeln!(io::stdout(), "{line}");
    let mut simulation = launch::start(mission, script.as_ref(), print, |app| {
        if args.report.is_some() {
            report::record(app);
        }
    })?;
    if args.user_settings {
        camera::load_settings(simulation.world_mut())?;
    }

    terminal::catch_interrupts()?;
    let mut table = args.telemetry.as_deref().map(|path| Table::create(path, &simulation)).transpose()?;
    let mut plotted = Thinned::default();
    let (progress, mut warned) = (terminal::progress(duration_s.unwrap_or(0.0) as u64), 0);
    simulation.run(|simulation| -> Outcome {
        if let Some(new) = simulation.warnings().get(warned..).filter(|new| !new.is_empty()) {
            progress.suspend(|| terminal::warn(new));
            warned += new.len();
        }
        for row in simulation.world_mut().resource_mut::<Telemetry>().take_rows() {
            table.as_mut().map(|table| table.write(&row)).transpose()?;
            plotted.push(row);
        }
        if duration_s.is_some() {
            progress.set_position(simulation.clock().elapsed_s() as u64);
        }
        terminal::check_interrupt()
    })?;
    drop(progress);
    terminal::warn(launch::cut_short(&simulation));

    table.map(Table::commit).transpose()?;
    if let Some(path) = &args.report {
        report::write(path, &mut simulation, &plotted.rows)?;
    }
    io::stdout().write_all(summary::text(&simulation).as_bytes())?;
    launch::verdict(&simulation)
}

fn row_step_s(given_s: Option<f64>, duration_s: Option<f64>) -> Outcome<f64> {
    let round_steps_s = [86_400.0, 21_600.0, 3600.0, 600.0, 60.0, 10.0];
    let duration_s = duration_s.unwrap_or(0.0);
    let step_s =
        given_s.or(round_steps_s.into_iter().find(|step_s| duration_s >= 500.0 * step_s)).unwrap_or(1.0);
    if duration_s / step_s > MOST_ROWS {
        return Err(Failure::input(format!(
            "--every {step_s}s would write over {MOST_ROWS} rows; use a longer step"
        )));
    }
    Ok(step_s)
}

/// The telemetry file.
struct Table<'a> {
    path: &'a Path,
    csv: csv::Writer<StagedFile>,
}

impl<'a> Table<'a> {
    fn create(path: &'a Path, simulation: &Simulation) -> Outcome<Self> {
        let file = StagedFile::create(path).map_err(Failure::writing(path))?;
        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        let columns = simulation.world().resource::<Telemetry>().columns().iter().map(String::as_str);
        csv.write_record(["utc", "et_s", "world_s"].into_iter().chain(columns))
            .map_err(Failure::writing(path))?;
        Ok(Self { path, csv })
    }

    fn write(&mut self, row: &Row) -> Outcome {
        let record = (row.epoch.to_string(), row.epoch.et_s(), row.world_s, &row.values);
        self.csv.serialize(record).map_err(Failure::writing(self.path))
    }

    fn commit(self) -> Outcome {
        let file = self.csv.into_inner().map_err(csv::IntoInnerError::into_error);
        file.and_then(StagedFile::commit).map_err(Failure::writing(self.path))
    }
}

/// Evenly spaced rows, however many pass through.
#[derive(Default)]
struct Thinned {
    rows: Vec<Row>,
    seen: u64,
    halvings: u32,
}

impl Thinned {
    fn push(&mut self, row: Row) {
        if self.seen.is_multiple_of(1 << self.halvings) {
            self.rows.push(row);
        }
        self.seen += 1;
        if self.rows.len() > MOST_PLOTTED_ROWS {
            self.rows = std::mem::take(&mut self.rows).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
    }
}
