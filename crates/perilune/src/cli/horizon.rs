//! `perilune horizon`.

use std::path::PathBuf;

use perilune_frames::LatLon;
use perilune_survey::raster::{self, HorizonRequest};
use perilune_terrain::Terrain;

use super::{Failure, Outcome, options::TerrainArgs, outputs, standpoint::Standpoint, terminal};

const EXAMPLES: &str = "\
Examples:
  perilune horizon --site -86,2 --mast 2 > skyline.csv
  perilune horizon --dem ridge.tif --mast 2 --azimuths 72 --out horizons.tif";

/// One every thousandth of a degree.
const MOST_AZIMUTHS: usize = 360_000;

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
}

pub fn run(args: Args) -> Outcome {
    let terrain = args.terrain.load()?;
    if let Some(site) = args.site {
        print_skyline(&terrain, site, &args)?;
    }
    if let Some(out) = &args.out {
        outputs::spare(out, &outputs::dems(&terrain))?;
        let request = HorizonRequest { mast_m: args.mast, azimuths: args.azimuths.unwrap_or(72) };
        terminal::raster_job(|progress| raster::write_horizons(&terrain, request, out, progress))?;
        terminal::warn(raster::cautions(&terrain, args.mast));
    }
    Ok(())
}

fn print_skyline(terrain: &Terrain, site: LatLon, args: &Args) -> Outcome {
    let azimuths = args.azimuths.unwrap_or(360);
    if !(1..=MOST_AZIMUTHS).contains(&azimuths) {
        return Err(Failure::input(format!(
            "--azimuths is {azimuths}; it must be from 1 to {MOST_AZIMUTHS}"
        )));
    }
    let eye_m = Standpoint::new(terrain, site, args.mast)?.eye_m;
    let skyline = terrain.skyline(eye_m, azimuths);
    terminal::warn(skyline.warning());
    let mut table = csv::Writer::from_writer(terminal::Stdout);
    table.write_record(
        &["azimuth_deg", "elevation_deg", "distance_m", "source"][..if args.sources { 4 } else { 2 }],
    )?;
    for (azimuth_deg, horizon) in skyline.points() {
        if args.sources {
            table.serialize((
                azimuth_deg,
                horizon.elevation_deg,
                horizon.distance_m,
                horizon.source.name(),
            ))?;
        } else {
            table.serialize((azimuth_deg, horizon.elevation_deg))?;
        }
    }
    Ok(table.flush()?)
}
