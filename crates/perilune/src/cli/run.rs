//! `perilune run`.

use std::{io::Write, path::PathBuf};

use crate::{
    jobs::{RunJob, scene_asset},
    sky::Cadence,
};

use super::{
    Outcome,
    failure::judge,
    options::{MissionArgs, RosArgs, RuleArgs, command_line, script},
    terminal::{self, Progress},
};

const EXAMPLES: &str = "\
Examples:
  perilune run
  perilune run builtin:eclipse --report eclipse.html
  perilune run lander.usda --dem site.tif --duration 30d --every 1h --telemetry sky.csv
  perilune run rover.usda --script traverse.rhai --track track.geojson --events events.csv
  perilune run rover.usda --limit '/Site/Rover/Battery.charge>0.3' --limit '/Site/Rover.tilt_deg<20'
  perilune run rover.usda --ros --record drive.mcap";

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
    /// Keep to the wall clock, a world second to a second. The results are the same
    #[arg(long)]
    real_time: bool,
    /// With --ros, go as fast as the machine can
    #[arg(long, requires = "ros", conflicts_with = "real_time")]
    no_real_time: bool,
    /// Write every recorded quantity to this CSV file
    #[arg(long, value_name = "F.csv")]
    telemetry: Option<PathBuf>,
    /// Celestial time between rows; "1h UTC" keeps them on the UTC hour [default: a round step that gives 500 rows or more; 1s with no duration]
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    every: Option<Cadence>,
    /// Write what happened to this CSV file: light, Earth view, contacts, batteries, halts and broken rules
    #[arg(long, value_name = "F.csv")]
    events: Option<PathBuf>,
    /// Write where each vehicle went, for a GIS
    #[arg(long, value_name = "F.geojson")]
    track: Option<PathBuf>,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "F.html")]
    report: Option<PathBuf>,
    /// Write the scene with the run's motion as time-sampled USD
    #[arg(long, value_name = "F.usda")]
    export: Option<PathBuf>,
    #[command(flatten)]
    ros: RosArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    mission: MissionArgs,
}

pub fn run(args: Args) -> Outcome {
    let real_time = args.real_time || (args.ros.ros && !args.no_real_time);
    let mut job = RunJob::new(scene_asset(&args.scene)?);
    (job.options, job.script) = (args.mission.options(), script(args.script)?);
    (job.user_settings, job.real_time, job.every) = (args.user_settings, real_time, args.every);
    (job.record, job.ros) = (args.ros.record, args.ros.ros);
    (job.telemetry, job.report, job.export) = (args.telemetry, args.report, args.export);
    (job.limits, job.events, job.track) = (args.rules.limits, args.events, args.track);
    job.command = Some(command_line());
    let outcome = Progress::counting("s simulated").follow(|monitor| job.run(monitor))?;
    let printed = terminal::Stdout.write_all(outcome.summary.to_string().as_bytes());
    // A closed pipe must not hide a failure.
    judge(outcome.verdict)?;
    Ok(printed?)
}
