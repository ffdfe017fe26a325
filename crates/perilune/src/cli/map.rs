//! `perilune map`.

use std::{io::Write, ops::RangeInclusive, path::PathBuf};

use crate::{
    jobs::MapJob,
    sky::{Epoch, parse_duration},
    survey::{
        Ellipse, HIGHLAND_ALBEDO,
        raster::{Footprint, ICE_STABLE_K},
    },
};

use super::{
    Outcome,
    options::{KernelArgs, TerrainArgs, command_line},
    terminal::{self, Progress},
};

const EXAMPLES: &str = "\
Examples:
  perilune map --dem ridge.tif --mast 2 --epoch 2027-01-01 --duration 18.6y --every 1h --out maps
  perilune map --dem ridge.tif --epoch 2028-09-01 --duration 30d --max-slope 8 --min-earth 0.5 --out maps
  perilune map --dem ridge.tif --epoch 2028-09-01 --duration 30d --every 3h --series --out maps
  perilune map --dem crater.tif --epoch 2027-01-01 --duration 1y --temperature --out maps
  perilune map --dem ridge.tif --mast 2 --epoch 2028-01-01 --duration 1y --ellipse 100 --out maps
  perilune map --dem ridge.tif --epoch 2028-01-01 --duration 1y --ellipse 300,100,45 --percentile 5 --out maps

The best sites go to standard output as CSV, and to sites.csv and sites.geojson among the maps.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder for the GeoTIFFs and their pictures, which lie on the grid of the first --dem
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The eye's height above the ground, in metres
    #[arg(long, value_name = "M", default_value_t = 0.0, allow_negative_numbers = true)]
    mast: f64,
    /// The start, in UTC unless it says otherwise, such as 2027-03-01T12:00
    #[arg(long, value_name = "T")]
    epoch: Epoch,
    /// The span of time, such as 29.5d, 1y or 18.6y
    #[arg(long, value_name = "D", value_parser = parse_duration, allow_hyphen_values = true)]
    duration: f64,
    /// The time between epochs
    #[arg(long, value_name = "S", value_parser = parse_duration, allow_hyphen_values = true, default_value = "1h")]
    every: f64,
    /// The points in each pixel's skyline. The time taken is nearly in proportion
    #[arg(long, value_name = "N", default_value_t = 720)]
    azimuths: usize,
    /// Also write GeoTIFFs of the Sun's and the Earth's visibility with a band for each epoch, and a film of them
    #[arg(long)]
    series: bool,
    /// Also map the ground's greatest, mean and least temperature, and where ice is stable. It takes about ten times as long
    #[arg(long)]
    temperature: bool,
    /// The ground's albedo under an overhead Sun, for --temperature: 0.12 suits highlands, and 0.07 maria
    #[arg(long, value_name = "A", default_value_t = HIGHLAND_ALBEDO, requires = "temperature", allow_negative_numbers = true)]
    albedo: f64,
    /// Leave the relief unshaded in the pictures, so that each colour is just the legend's
    #[arg(long)]
    no_shading: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    terrain: TerrainArgs,
    #[command(flatten)]
    kernels: KernelArgs,
    #[command(flatten)]
    parts: super::parts::PartArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Best sites")]
struct LimitArgs {
    /// The steepest slope, in degrees
    #[arg(long, value_name = "DEG", default_value_t = 10.0, value_parser = within(0.0..=90.0), allow_negative_numbers = true)]
    max_slope: f64,
    /// The least mean visibility of the Sun, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = within(0.0..=1.0), allow_negative_numbers = true)]
    min_sun: f64,
    /// The least mean visibility of the Earth, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = within(0.0..=1.0), allow_negative_numbers = true)]
    min_earth: f64,
    /// The longest darkness, such as 120h
    #[arg(long, value_name = "D", value_parser = parse_duration, allow_hyphen_values = true)]
    max_dark: Option<f64>,
    /// Limit and rank each site by the worst pixel within this many metres, or within an ellipse of two
    /// semi-axes, the first of them along an azimuth from north
    #[arg(long, value_name = "M[,M[,DEG]]", allow_hyphen_values = true)]
    ellipse: Option<Ellipse>,
    /// Pass over the worst P percent of each ellipse, except in slope
    #[arg(long, value_name = "P", requires = "ellipse", allow_negative_numbers = true)]
    percentile: Option<f64>,
    /// The least distance between two sites, in metres [default: a thirtieth of the raster's side, or the
    /// ellipse's length]
    #[arg(long, value_name = "M", value_parser = within(0.0..=1e7), allow_negative_numbers = true)]
    separation: Option<f64>,
    /// The most sites to list
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(..=1000))]
    sites: u16,
}

fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

pub fn run(args: Args) -> Outcome {
    let (mut job, limits) =
        (MapJob::new(args.terrain.spec(), args.epoch, args.duration, args.out), args.limits);
    (job.mast_m, job.every_s, job.azimuths) = (args.mast, args.every, args.azimuths);
    (job.max_slope_deg, job.min_sun, job.min_earth) = (limits.max_slope, limits.min_sun, limits.min_earth);
    (job.max_dark_s, job.separation_m, job.site_count) =
        (limits.max_dark, limits.separation, limits.sites.into());
    (job.temperature, job.albedo) = (args.temperature, args.albedo);
    let footprint = |ellipse| Footprint::new(ellipse).at_percentile(limits.percentile.unwrap_or(0.0));
    job.footprint = limits.ellipse.map(footprint).transpose()?;
    (job.region, job.shard, job.merge) = (args.parts.region, args.parts.shard, args.parts.merge);
    (job.series, job.shading) = (args.series, !args.no_shading);
    (job.kernels, job.command) = (args.kernels.kernels, Some(command_line()));
    let outcome = Progress::of_share().follow(|monitor| job.run(monitor))?;
    if let Some(shard) = job.shard {
        super::parts::note_done(shard);
        return Ok(());
    }
    terminal::note(format_args!(
        "{} x {} pixels, {} epochs: at best {:.2}% sunlight; {:.3} km² never lit. Maps are in {}",
        outcome.maps.grid().width(),
        outcome.maps.grid().height(),
        outcome.epochs,
        100.0 * outcome.best_sun,
        outcome.never_lit_m2 / 1e6,
        job.out.display()
    ));
    if let Some(area_m2) = outcome.ice_stable_m2 {
        terminal::note(format_args!("{:.3} km² stay under {ICE_STABLE_K} K", area_m2 / 1e6));
    }
    Ok(terminal::Stdout.write_all(outcome.sites_csv.as_bytes())?)
}
