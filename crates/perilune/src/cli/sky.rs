//! `perilune sky`.

use std::io::{self, IsTerminal, Write};

use crate::{
    frames::{BodyId, LatLon},
    jobs::{SkyJob, WindowShare},
    sky::{Cadence, Epoch, format_duration, parse_duration},
    survey::HIGHLAND_ALBEDO,
};

use super::{
    Outcome,
    options::{KernelArgs, TerrainArgs},
    terminal::{self, Progress},
};

const EXAMPLES: &str = "\
Examples:
  perilune sky --site 0.6875,23.4333 --epoch '1969-07-20 20:17:39'
  perilune sky --site -89.5,-137 --mast 2 --epoch 2027-03-01 --duration 30d --every 1h > sky.csv
  perilune sky --site 18.56N,61.81E --epoch 2025-03-02 --duration 15d --windows
  perilune sky --site 0.6875,23.4333 --epoch 2027-03-01 --duration 30d --temperature --albedo 0.07";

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
    /// The time between rows; "1h UTC" keeps them on the UTC hour [default: 1h, or 1min for less than a day]
    #[arg(long, value_name = "S", allow_hyphen_values = true, requires = "duration")]
    every: Option<Cadence>,
    /// List the spans of light, darkness, Earth view and eclipse instead. Their ends are solved for, whatever --every is
    #[arg(long, requires = "duration")]
    windows: bool,
    /// Add the column ground_k, the temperature of the ground beneath the eye
    #[arg(long, conflicts_with = "windows")]
    temperature: bool,
    /// The ground's albedo under an overhead Sun, for --temperature: 0.12 suits highlands, and 0.07 maria
    #[arg(long, value_name = "A", default_value_t = HIGHLAND_ALBEDO, requires = "temperature", allow_negative_numbers = true)]
    albedo: f64,
    /// The body, by name or NAIF id. Any but the Moon is a smooth sphere
    #[arg(long, default_value = "Moon")]
    body: BodyId,
    #[command(flatten)]
    terrain: TerrainArgs,
    #[command(flatten)]
    kernels: KernelArgs,
}

pub fn run(args: Args) -> Outcome {
    let mut job = SkyJob::new(args.site, args.epoch);
    (job.mast_m, job.duration_s, job.every) = (args.mast, args.duration.unwrap_or(0.0), args.every);
    (job.body, job.terrain, job.kernels) = (args.body, args.terrain.spec(), args.kernels.kernels);
    (job.temperature, job.albedo) = (args.temperature, args.albedo);
    // On a terminal the rows are their own progress.
    let progress = if io::stdout().is_terminal() { Progress::hidden() } else { Progress::counting("rows") };
    if !args.windows {
        let write = |text: &str| -> Outcome { Ok(terminal::Stdout.write_all(text.as_bytes())?) };
        return progress.follow(|monitor| job.write_csv(monitor, write));
    }
    let found = progress.follow(|monitor| job.windows(monitor))?;
    terminal::Stdout.write_all(found.csv().as_bytes())?;
    for WindowShare { window, count, share, longest_s, .. } in found.shares {
        let (percent, longest) = (100.0 * share, format_duration(longest_s));
        let noun = if count == 1 { "window" } else { "windows" };
        terminal::note(format_args!(
            "{window:<10} {percent:>6.2}% of the time in {count} {noun}, the longest {longest}"
        ));
    }
    Ok(())
}
