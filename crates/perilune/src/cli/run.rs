//! `perilune run`.

use std::{io::Write, path::PathBuf};

use perilune_sim::{Mission, Telemetry, camera, edit};
use perilune_sky::parse_duration;

use super::{
    Outcome, launch,
    options::{MissionArgs, scene_source, script_source},
    outputs, report,
    rows::{Table, Thinned},
    summary, terminal,
};

const EXAMPLES: &str = "\
Examples:
  perilune run
  perilune run builtin:eclipse --report eclipse.html
  perilune run lander.usda --dem site.tif --duration 30d --every 1h --telemetry sky.csv
  perilune run rover.usda --script traverse.rhai";

/// Between the samples of an export: 30 a second, as film and editors expect.
const EXPORT_STEP_S: f64 = 1.0 / 30.0;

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
    /// Write the scene with the run's motion as time-sampled USD
    #[arg(long, value_name = "F.usda")]
    export: Option<PathBuf>,
    #[command(flatten)]
    mission: MissionArgs,
}

pub fn run(args: Args) -> Outcome {
    let mut mission = Mission::load(&scene_source(&args.scene)?, &args.mission.options())?;
    if args.telemetry.is_some() || args.report.is_some() {
        mission.every_s = Some(row_step_s(args.every, mission.duration_s)?);
    } else if args.every.is_some() {
        terminal::warn(["--every does nothing without --telemetry or --report"]);
    }
    let duration_s = mission.duration_s;
    let script = script_source(args.script.as_deref(), &mission)?;
    let files = [&args.telemetry, &args.report, &args.export].into_iter().filter_map(Option::as_deref);
    outputs::check(files, outputs::inputs(&mission, script.as_ref()))?;

    let progress =
        duration_s.map_or_else(terminal::spinner, |duration_s| terminal::progress(duration_s as u64));
    let above = progress.clone();
    // The files are still wanted when whoever reads the script's lines has gone.
    let print = move |line: &str| above.suspend(|| _ = writeln!(terminal::Stdout, "{line}"));
    let mut simulation = launch::start(mission, script.as_ref(), print, |app| {
        if args.report.is_some() {
            report::record(app);
        }
    })?;
    if args.user_settings {
        camera::load_settings(simulation.world_mut())?;
    }
    if args.export.is_some() {
        edit::record_motion(simulation.world_mut(), EXPORT_STEP_S);
    }

    terminal::catch_interrupts()?;
    let mut table = args.telemetry.as_deref().map(|path| Table::create(path, &simulation)).transpose()?;
    let mut plotted = Thinned::default();
    let mut warned = 0;
    simulation.run(|simulation| -> Outcome {
        if let Some(new) = simulation.warnings().get(warned..).filter(|new| !new.is_empty()) {
            progress.suspend(|| terminal::warn(new));
            warned += new.len();
        }
        for row in simulation.world_mut().resource_mut::<Telemetry>().take_rows() {
            table.as_mut().map(|table| table.write(&row)).transpose()?;
            plotted.push(row);
        }
        progress.set_position(simulation.elapsed_s() as u64);
        terminal::check_interrupt()
    })?;
    progress.finish_and_clear();
    terminal::warn(launch::cut_short(&simulation));

    table.map(Table::commit).transpose()?;
    if let Some(path) = &args.report {
        report::write(path, &mut simulation, &plotted.rows)?;
    }
    if let Some(path) = &args.export {
        edit::export_motion(simulation.world_mut(), path)?;
        terminal::warn(simulation.warnings().iter().skip(warned));
    }
    let printed = terminal::Stdout.write_all(summary::text(&simulation).as_bytes());
    // A closed pipe must not hide a failure.
    launch::verdict(&simulation)?;
    Ok(printed?)
}

fn row_step_s(given_s: Option<f64>, duration_s: Option<f64>) -> Outcome<f64> {
    let round_steps_s = [86_400.0, 21_600.0, 3600.0, 600.0, 60.0, 10.0];
    let duration_s = duration_s.unwrap_or(0.0);
    let step_s =
        given_s.or(round_steps_s.into_iter().find(|step_s| duration_s >= 500.0 * step_s)).unwrap_or(1.0);
    outputs::check_rows(duration_s, step_s)?;
    Ok(step_s)
}
