//! `perilune horizon`.

use std::{io::Write, path::PathBuf};

use crate::{
    frames::LatLon,
    jobs::{HorizonJob, SkylineJob},
};

use super::{
    Outcome,
    options::{TerrainArgs, command_line},
    terminal::{self, Progress},
};

const EXAMPLES: &str = "\
Examples:
  perilune horizon --site -86,2 --mast 2 > skyline.csv
  perilune horizon --dem ridge.tif --mast 2 --azimuths 72 --out horizons.tif";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("where").required(true))]
pub struct Args {
    /// Print one site's skyline as CSV. Latitude and east longitude in degrees, such as -89.5,222
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true, group = "where")]
    site: Option<LatLon>,
    /// Write the skyline of every pixel of the first --dem: a band for each azimuth, clockwise from the raster's up
    #[arg(long, value_name = "F.tif", group = "where", requires = "dems")]
    out: Option<PathBuf>,
    /// The eye's height above the ground, in metres
    #[arg(long, value_name = "M", default_value_t = 0.0, allow_negative_numbers = true)]
    mast: f64,
    /// How many even steps of azimuth [default: 360 for --site, 72 for --out]
    #[arg(long, value_name = "N")]
    azimuths: Option<usize>,
    /// With --site, add the distance to the skyline and the data that sets it
    #[arg(long, conflicts_with = "out")]
    sources: bool,
    #[command(flatten)]
    terrain: TerrainArgs,
    #[command(flatten)]
    parts: super::parts::PartArgs,
}

pub fn run(args: Args) -> Outcome {
    if let Some(site) = args.site {
        let mut job = SkylineJob::new(site);
        (job.mast_m, job.terrain) = (args.mast, args.terrain.spec());
        job.azimuths = args.azimuths.unwrap_or(job.azimuths);
        let skyline = Progress::hidden().follow(|monitor| job.run(monitor))?;
        terminal::Stdout.write_all(skyline.csv(args.sources).as_bytes())?;
    }
    if let Some(out) = args.out {
        let mut job = HorizonJob::new(args.terrain.spec(), out);
        (job.region, job.shard, job.merge) = (args.parts.region, args.parts.shard, args.parts.merge);
        (job.mast_m, job.command) = (args.mast, Some(command_line()));
        job.azimuths = args.azimuths.unwrap_or(job.azimuths);
        Progress::of_share().follow(|monitor| job.run(monitor))?;
        job.shard.into_iter().for_each(super::parts::note_done);
    }
    Ok(())
}
