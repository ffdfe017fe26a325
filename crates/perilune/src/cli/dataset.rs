//! `perilune dataset`.

use std::path::PathBuf;

use super::{
    Outcome,
    options::MissionArgs,
    render::ShotArgs,
    terminal::{self, Progress},
};
use crate::{
    jobs::{DatasetJob, EpochRange, Shard, scene_asset},
    view::Guides,
};

const EXAMPLES: &str = "\
Examples:
  perilune dataset builtin:ridge --views 20 --size 640x480 --layer colour,instance --out rocks
  perilune dataset site.usda --views 5000 --epochs 2027-01-01..2028-01-01 --target /Site/Rover --shard 1/8 --out rover
  perilune dataset site.usda --views 5000 --epochs 2027-01-01..2028-01-01 --target /Site/Rover --merge --out rover";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A USD file, or builtin:NAME for a shipped scene
    scene: PathBuf,
    /// The folder for the pictures, their captions and coco.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many views to draw
    #[arg(long, value_name = "N")]
    views: usize,
    /// The seed of the random draws
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Draw each view's epoch from these, among the times when its site is in sunlight
    #[arg(long, value_name = "FIRST..LAST", conflicts_with = "epoch")]
    epochs: Option<EpochRange>,
    /// Draw each view's site from a table with columns for latitude and longitude
    #[arg(long, value_name = "F.csv", conflicts_with = "site")]
    sites: Option<PathBuf>,
    /// Keep the scene's own ground. Otherwise each view has new synthetic craters and rocks
    #[arg(long)]
    same_ground: bool,
    /// Look at this prim from all sides. Otherwise each view faces any way
    #[arg(long, value_name = "PRIM")]
    target: Option<String>,
    /// The camera's level distance from the target or the site, in metres [default: 4..30]
    #[arg(long, value_name = "LEAST..MOST", value_parser = span, allow_hyphen_values = true)]
    distance: Option<[f64; 2]>,
    /// The camera's height above the ground, in metres [default: 1..3]
    #[arg(long, value_name = "LEAST..MOST", value_parser = span, allow_hyphen_values = true)]
    height: Option<[f64; 2]>,
    /// The elevation of the view, in degrees [default: -30..-5]
    #[arg(long, value_name = "LEAST..MOST", value_parser = span, allow_hyphen_values = true, conflicts_with = "target")]
    pitch: Option<[f64; 2]>,
    /// Draw only the Ith of N equal parts, counted from 1, and leave coco.json to --merge
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Write coco.json from the shards' own, and draw nothing
    #[arg(long, conflicts_with = "shard")]
    merge: bool,
    #[command(flatten)]
    shot: ShotArgs,
    #[command(flatten)]
    mission: MissionArgs,
}

fn span(text: &str) -> Result<[f64; 2], &'static str> {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let ends = least.trim().parse().ok().zip(most.trim().parse().ok());
    ends.map(Into::into).ok_or("expected a number, or two such as 1..3")
}

pub fn run(args: Args) -> Outcome {
    let mut job = DatasetJob::new(scene_asset(&args.scene)?, args.out, args.views);
    (job.options, job.shot) =
        (args.mission.options(), args.shot.shot(Guides { paths: false, earth_line: false }));
    (job.layers, job.seed, job.epochs, job.sites) = (args.shot.layers, args.seed, args.epochs, args.sites);
    (job.same_ground, job.target, job.shard, job.merge) =
        (args.same_ground, args.target, args.shard, args.merge);
    (job.distance_m, job.height_m) =
        (args.distance.unwrap_or(job.distance_m), args.height.unwrap_or(job.height_m));
    job.pitch_deg = args.pitch.unwrap_or(job.pitch_deg);
    let outcome = Progress::counting("views").follow(|monitor| job.run(monitor))?;
    terminal::note(format_args!(
        "wrote {}, with {} views and {} masks",
        outcome.coco, outcome.views, outcome.annotations
    ));
    Ok(())
}
