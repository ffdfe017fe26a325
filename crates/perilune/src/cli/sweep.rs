//! `perilune sweep`.

use std::path::PathBuf;

use crate::{
    frames::StagedFile,
    jobs::{EpochRange, Shard, SweepJob, Variation, scene_asset},
    sky::Cadence,
    survey::Ellipse,
};

use super::{
    Outcome,
    failure::judge,
    options::{MissionArgs, RuleArgs, command_line, script},
    terminal::{self, Progress},
};

const EXAMPLES: &str = "\
Examples:
  perilune sweep lander.usda --epochs 2027-01-01..2027-12-31 --step 1d --out dates.csv
  perilune sweep lander.usda --sites candidates.csv --dem pole.tif --out sites.csv
  perilune sweep rover.usda --vary /Site/Panel.perilune:panel:area=1,1.5,2 --out areas.csv
  perilune sweep lander.usda --disperse 50 --dem-error 0.4 --samples 500 --out odds.csv --report odds.html
  perilune sweep lander.usda --clones Clones/*_err.tif --limit '/Site/Battery.charge>0.3' --out odds.csv

It ends by printing each figure's percentiles, and the share of the cases that kept every flight rule.

Finished cases are kept in F.csv.cases/ until the table is written, so the same command resumes a
stopped sweep. On several machines, add --shard 1/4 ... --shard 4/4, and then --merge.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A USD file, or builtin:NAME for a shipped scene
    scene: PathBuf,
    /// The table, with a row for each combination of site, epoch, values and sample
    #[arg(long, value_name = "F.csv")]
    out: PathBuf,
    /// Also write each figure's mean and percentiles as a table
    #[arg(long, value_name = "F.csv")]
    percentiles: Option<PathBuf>,
    /// Also write a page with each figure's histogram and a map of the touchdowns
    #[arg(long, value_name = "F.html")]
    report: Option<PathBuf>,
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
    sampling: SamplingArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    mission: MissionArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Landing errors")]
struct SamplingArgs {
    /// Scatter the touchdowns with this standard deviation in metres east and north, or with one along an
    /// azimuth from north and another across it
    #[arg(long, value_name = "M[,M[,DEG]]", allow_hyphen_values = true)]
    disperse: Option<Ellipse>,
    /// Add correlated errors of this RMS, in metres, to each sample's ground
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    dem_error: Option<f64>,
    /// The distance over which those errors are correlated [default: 20, or two pixels of the finest DEM]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    dem_correlation: Option<f64>,
    /// Take each sample's ground from the next of these clones of a DEM, in place of --dem-error
    #[arg(long, value_name = "FILE", num_args = 1..)]
    clones: Vec<PathBuf>,
    /// How many samples to draw for each site, epoch and value [default: one for each clone, or 100]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    samples: Option<usize>,
    /// The seed of the samples [default: 0]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seed: Option<u64>,
}

pub fn run(args: Args) -> Outcome {
    let mut job = SweepJob::new(scene_asset(&args.scene)?);
    (job.options, job.script) = (args.mission.options(), script(args.script)?);
    (job.epochs, job.step, job.sites, job.vary) = (args.epochs, args.step, args.sites, args.vary);
    (job.out, job.shard, job.merge) = (Some(args.out.clone()), args.shard, args.merge);
    job.limits = args.rules.limits;
    let SamplingArgs { disperse, dem_error, dem_correlation, clones, samples, seed } = args.sampling;
    (job.disperse, job.dem_error_m, job.dem_correlation_m) = (disperse, dem_error, dem_correlation);
    (job.clones, job.samples, job.seed) = (clones, samples, seed);
    (job.percentiles, job.report, job.command) = (args.percentiles, args.report, Some(command_line()));
    let outcome = Progress::counting("cases").follow(|monitor| job.run(monitor))?;
    let mut printed = Ok(());
    if let Some(text) = outcome.statistics.map(|statistics| statistics.to_string()) {
        // A file that goes to a pipe may be on standard output, which must then hold nothing else.
        let mut files = [&job.out, &job.percentiles, &job.report].into_iter().flatten();
        match files.any(|path| StagedFile::is_written_in_place(path)) {
            true => terminal::note(text.trim_end()),
            false => printed = terminal::print(&text),
        }
    }
    judge(outcome.verdict)?;
    printed?;
    match args.shard {
        Some(shard) => super::parts::note_done(shard),
        None => terminal::note(format_args!("wrote {}, with a row for each case", args.out.display())),
    }
    Ok(())
}
