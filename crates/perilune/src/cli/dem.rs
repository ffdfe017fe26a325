//! `perilune dem`.

use std::{io::Write, path::PathBuf};

use crate::{
    frames::LatLon,
    jobs::{CropJob, dem_products},
    terrain::Region,
};

use super::{
    Outcome,
    options::command_line,
    terminal::{self, Progress},
};

const EXAMPLES: &str = "\
Examples:
  perilune dem list
  perilune dem crop 80s-20m --site -89.45,-137.2 --radius 10000 --nested --out ridge.tif
  perilune dem crop mosaic.tif --site -86,2 --radius 2000 --out malapert.tif

Only `dem crop` touches the network, and only for an address or a product's name. It honours HTTPS_PROXY
and NO_PROXY, and the same command resumes a stopped download.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Name NASA's elevation models of the south pole
    List,
    /// Cut a square from a DEM, reading or fetching only the tiles that it needs
    #[command(after_help = EXAMPLES)]
    Crop {
        /// A file, the address of a GeoTIFF, or a name from `dem list`
        source: String,
        /// The square's middle, in degrees
        #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true)]
        site: LatLon,
        /// From the middle to each side, in metres
        #[arg(long, value_name = "M", allow_negative_numbers = true)]
        radius: f64,
        /// The GeoTIFF to write
        #[arg(long, value_name = "F.tif")]
        out: PathBuf,
        /// Add the far ground that a skyline needs, as F_x4.tif, F_x16.tif and so on, each wider and coarser
        #[arg(long)]
        nested: bool,
    },
}

pub fn run(args: Args) -> Outcome {
    let Action::Crop { source, site, radius, out, nested } = args.action else {
        for product in dem_products() {
            let (name, pixel_m, covers, url) = (product.name, product.pixel_m, product.covers, product.url);
            writeln!(terminal::Stdout, "{name:<10} {pixel_m:>4} m  {covers:<23} {url}")?;
        }
        return Ok(());
    };
    let mut job = CropJob::new(source, Region::new(site, radius)?, out);
    (job.is_nested, job.command) = (nested, Some(command_line()));
    for file in Progress::of_share().follow(|monitor| job.run(monitor))?.files {
        let (path, width, height) = (file.path.display(), file.width, file.height);
        terminal::note(format_args!("wrote {path}: {width} x {height} pixels of {:.1} m", file.pixel_m));
    }
    Ok(())
}

/// After a warning that the global grid sets a skyline near the south pole, gives the command for better ground.
pub fn suggest_crop(site: LatLon) {
    let product = match site.latitude_deg {
        ..-81.0 => "80s-20m",
        ..-61.0 => "60s-60m",
        _ => return,
    };
    let place = format!("{:.4},{:.4}", site.latitude_deg, site.longitude_deg);
    terminal::note(format_args!(
        "note: for finer ground, run `perilune dem crop {product} --site {place} --radius 10000 --nested --out site.tif`"
    ));
}
