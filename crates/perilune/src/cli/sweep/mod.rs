//! `perilune sweep`: many runs, one table.

mod case;
mod journal;
mod plan;
mod sites;
mod table;

use std::{num::NonZeroUsize, path::PathBuf, str::FromStr};

use journal::Journal;
use perilune_sim::Mission;
use perilune_sky::parse_duration;
use plan::{EpochRange, Plan, Variation};
use rayon::prelude::*;

use super::{
    Failure, Outcome,
    options::{MissionArgs, scene_source, script_source},
    outputs, terminal,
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
    /// The time between those epochs
    #[arg(long, value_name = "S", value_parser = parse_duration, default_value = "1d", requires = "epochs")]
    step: f64,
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
    mission: MissionArgs,
}

/// One of several equal parts of a sweep.
#[derive(Clone, Copy)]
struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let whole = |text: &str| text.trim().parse().ok().map(NonZeroUsize::get);
        let parts = text.split_once('/').and_then(|(number, count)| whole(number).zip(whole(count)));
        let shard =
            parts.filter(|(number, count)| number <= count).map(|(number, count)| Self { number, count });
        shard.ok_or("expected I/N with I from 1 to N, such as 1/4")
    }
}

pub fn run(args: Args) -> Outcome {
    let plan = Plan::new(&args)?;
    let base = Mission::load(&scene_source(&args.scene)?, &args.mission.options())?;
    let script = script_source(args.script.as_deref(), &base)?;
    if base.duration_s.is_none() && script.is_none() {
        return Err(Failure::input("nothing would end a case; give --duration or --script"));
    }
    let mut inputs = outputs::inputs(&base, script.as_ref());
    inputs.extend(args.sites.clone());
    outputs::check([&*args.out], inputs)?;
    terminal::warn(&base.warnings);

    let shard = args.shard.unwrap_or(Shard { number: 1, count: 1 });
    let (mut journal, mut results) =
        Journal::read(&args.out, journal::describe(&plan, &base, script.as_ref())?)?;
    let own = (shard.number - 1..plan.len()).step_by(shard.count);
    let missing: Vec<usize> = own.clone().filter(|index| !results.contains_key(index)).collect();
    if let Some(first) = missing.first().filter(|_| args.merge) {
        let (count, all, first) = (missing.len(), plan.len(), first + 1);
        let remedy = "run the other shards, or leave out --merge to run them here";
        return Err(Failure::input(format!(
            "{count} of {all} cases have no result, from case {first} on; {remedy}"
        )));
    }
    if !missing.is_empty() {
        if missing.len() < own.len() {
            terminal::note(format_args!("resuming: {} of {} cases are left", missing.len(), own.len()));
        }
        terminal::catch_interrupts()?;
        let (record, progress) = (journal.recorder(shard)?, terminal::progress(missing.len() as u64));
        let finish = |index: &usize| -> Outcome<_> {
            let result = case::run(&base, &plan.case(*index), script.as_ref())?;
            record.append(*index, &result)?;
            progress.inc(1);
            Ok((*index, result))
        };
        results.extend(missing.par_iter().map(finish).collect::<Outcome<Vec<_>>>()?);
    }
    if args.shard.is_some() {
        terminal::note(format_args!(
            "shard {}/{} is done; when all are, repeat the command with --merge",
            shard.number, shard.count
        ));
        return Ok(());
    }

    table::write(&args.out, &plan, &results).map_err(Failure::writing(&args.out))?;
    journal.remove()?;
    match results.values().filter(|result| result.status != case::Status::Ok).count() {
        0 => {
            terminal::note(format_args!("wrote {}, with a row for each case", args.out.display()));
            Ok(())
        }
        bad => Err(Failure::Verdict(format!(
            "{bad} of {} cases did not finish; {} says why",
            plan.len(),
            args.out.display()
        ))),
    }
}
