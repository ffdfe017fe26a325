//! `perilune route`.

use std::{io::Write, path::PathBuf};

use crate::{
    frames::LatLon,
    jobs::{EpochRange, Objective, RouteJob, scene_asset},
    sky::{Cadence, parse_duration},
};

use super::{
    Outcome,
    failure::judge,
    options::{MissionArgs, command_line},
    terminal::{self, Progress},
};

const EXAMPLES: &str = "\
Examples:
  perilune route rover.usda --vehicle /Site/Rover --to -89.47,-135 --speed 0.05 --duration 15d \\
      --max-slope 15 --min-charge 0.4 --out route.geojson --report route.html
  perilune route rover.usda --vehicle /Site/Rover --to -89.5,-130 --stay 6h --return --speed 0.1 \\
      --duration 10d --epochs 2028-06-01..2028-06-30 --out route.geojson
  perilune run rover.usda --set /Site/Rover.perilune:route:file=route.geojson --duration 15d

--duration is the time allowed. The itinerary goes to standard output as CSV, or with --epochs a row for
each date. With no route the status is 1, no file is written, and the error says which rule binds.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A USD file, or builtin:NAME for a shipped scene
    scene: PathBuf,
    /// The vehicle, which starts where it stands
    #[arg(long, value_name = "PRIM")]
    vehicle: String,
    /// A place to reach, in degrees. Repeat it for more stops, in order
    #[arg(long, value_name = "LAT,LON", required = true, allow_hyphen_values = true)]
    to: Vec<LatLon>,
    /// How long to stay, such as 6h. Give one for all the stops, or one for each
    #[arg(long, value_name = "D", value_parser = parse_duration, allow_hyphen_values = true)]
    stay: Vec<f64>,
    /// A load to switch on during the stays. Repeat it for more
    #[arg(long, value_name = "PRIM")]
    stay_load: Vec<String>,
    /// Come back to the start after the last stop
    #[arg(long = "return")]
    is_round_trip: bool,
    /// The speed across the map, in metres a second [default: the vehicle's perilune:route:speed]
    #[arg(long, value_name = "MPS", allow_negative_numbers = true)]
    speed: Option<f64>,
    /// What the route is to have least of
    #[arg(long, alias = "minimize", value_name = "time|energy|distance", default_value = "time")]
    minimise: Objective,
    /// Try each start from FIRST up to and including LAST, and keep the best
    #[arg(long, value_name = "FIRST..LAST", conflicts_with = "epoch")]
    epochs: Option<EpochRange>,
    /// The time between those starts; "1d UTC" keeps them at one time of the UTC day
    #[arg(long, value_name = "S", default_value = "1d", requires = "epochs")]
    step: Cadence,
    /// Write the route as GeoJSON, for perilune:route:file or a GIS
    #[arg(long, value_name = "F.geojson")]
    out: Option<PathBuf>,
    /// Write its drives and halts to this CSV file
    #[arg(long, value_name = "F.csv")]
    itinerary: Option<PathBuf>,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "F.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    mission: MissionArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
struct RuleArgs {
    /// The steepest pixel to touch, in degrees, as `map` gives slope [default: 20]
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    max_slope: Option<f64>,
    /// The longest darkness at the vehicle's first probe or panel; 0s keeps it in sunlight
    #[arg(long, value_name = "D", value_parser = parse_duration, allow_hyphen_values = true)]
    max_dark: Option<f64>,
    /// Drive only while that probe or panel sees the Earth
    #[arg(long)]
    need_earth: bool,
    /// The least state of charge, from 0 to 1 [default: the battery must not empty]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    min_charge: Option<f64>,
    /// Stay out of the polygons of this file. Repeat it for more
    #[arg(long, value_name = "F.geojson")]
    keep_out: Vec<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    let (mut job, rules) = (RouteJob::new(scene_asset(&args.scene)?, args.vehicle, args.to), args.rules);
    (job.options, job.speed_mps, job.objective) = (args.mission.options(), args.speed, args.minimise);
    (job.stays_s, job.stay_loads, job.is_round_trip) = (args.stay, args.stay_load, args.is_round_trip);
    (job.max_slope_deg, job.max_dark_s) = (rules.max_slope.unwrap_or(job.max_slope_deg), rules.max_dark);
    (job.need_earth, job.min_charge, job.keep_out) = (rules.need_earth, rules.min_charge, rules.keep_out);
    (job.epochs, job.step, job.command) = (args.epochs, args.step, Some(command_line()));
    (job.out, job.itinerary, job.report) = (args.out, args.itinerary, args.report);
    let outcome = Progress::of_share().follow(|monitor| job.run(monitor))?;
    terminal::note(format_args!("Grid: {}", outcome.method));
    judge(outcome.verdict.clone())?;
    let Some(route) = &outcome.route else { return Ok(()) };
    terminal::note(route);
    let table = if job.epochs.is_some() { outcome.starts_csv() } else { route.itinerary_csv() };
    Ok(terminal::Stdout.write_all(&table)?)
}
