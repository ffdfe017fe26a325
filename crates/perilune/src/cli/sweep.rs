//! `perilune sweep`.

use std::path::PathBuf;

use crate::{
    jobs::{EpochRange, Shard, SweepJob, Variation, scene_asset},
    sky::Cadence,
};

use super::{
    Outcome,
    failure::judge,
    options::{MissionArgs, RuleArgs, script},
    terminal::{self, Progress},
};

const EXAMPLES: &str = "\
Examples:
  perilune sweep lander.usda --epochs 2027-01-01..2027-12-31 --step 1d --out dates.csv
  perilune sweep lander.usda --sites candidates.csv --dem pole.tif --out sites.csv
  perilune sweep rover.usda --vary /Site/Panel.perilune:panel:area=1,1.5,2 --out areas.csv

Finished cases are kept in F.csv.cases/ until the table is written, so the same command resumes a
stopped sweep. On several machines, add --shard 1/4 ... --shard 4/4, and then --merge.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A USD file, or builtin:NAME for a shipped scene
    scene: PathBuf,
    /// The table, with a row for each combination of site, epoch and values
    #[arg(long, value_name = "F.csv")]
    out: PathBuf,
    /// Start at each epoch from FIRST up to and including LAST
    #[arg(long, value_name = "FIRST..LAST", conflicts_with = "epoch")]
    epochs: Option<EpochRange>,
    /// The time between those epochs; "1d UTC" keeps them at one time of the UTC day
    #[arg(long, value_name = "S", default_value = "1d", requires = "epochs")]
    step: Cadence,
    /// Stand at each site of a table with columns for latitude, longitude and, if you like, a name
    #[arg(long, value_name = "F.csv", conflicts_with = "site")]
    sites: Option<PathBuf>,
    /// Give an attribute each of these values. Repeat it for more attributes
    #[arg(long, value_name = "PRIM.ATTRIBUTE=A,B,...")]
    vary: Vec<Variation>,
    /// A Rhai script for each case, in place of the scene's
    #[arg(long, value_name = "F.rhai")]
    script: Option<PathBuf>,
    /// Run only the Ith of N equal parts, counted from 1, and leave the table to --merge
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Write the table from the shards' results, and run nothing
    #[arg(long, conflicts_with = "shard")]
    merge: bool,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    mission: MissionArgs,
}

pub fn run(args: Args) -> Outcome {
    let mut job = SweepJob::new(scene_asset(&args.scene)?);
    (job.options, job.script) = (args.mission.options(), script(args.script)?);
    (job.epochs, job.step, job.sites, job.vary) = (args.epochs, args.step, args.sites, args.vary);
    (job.out, job.shard, job.merge) = (Some(args.out.clone()), args.shard, args.merge);
    job.limits = args.rules.limits;
    judge(Progress::counting("cases").follow(|monitor| job.run(monitor))?.verdict)?;
    terminal::note(match args.shard {
        Some(shard) => format!("shard {shard} is done; when all are, repeat the command with --merge"),
        None => format!("wrote {}, with a row for each case", args.out.display()),
    });
    Ok(())
}
