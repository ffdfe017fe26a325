//! Many runs, one table.

mod axes;
mod case;
mod clashes;
mod fingerprint;
mod journal;
mod plan;
mod sites;
mod table;

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::atomic::{AtomicUsize, Ordering},
};

use perilune_frames::{Code, Diagnostic, Setting, StagedFile, inputs::Inputs};
use perilune_scene::Asset;
use perilune_sim::{Limit, Mission, MissionOptions};
use perilune_sky::Cadence;
use rayon::prelude::*;
use serde::Serialize;

pub use self::{
    axes::{EpochRange, Shard, Variation},
    table::CaseRecord,
};
use self::{
    case::{CaseResult, Study},
    fingerprint::Fingerprint,
    journal::Journal,
    plan::Plan,
};
use super::{
    context::Context,
    monitor::{Event, Monitor},
    outputs::Reserved,
    verdict::{Status, Verdict},
};

/// Runs a scene for each combination of a site, an epoch and attribute values, on all of Rayon's threads.
///
/// Every case sees the input files as they were when the sweep began. With a file for [`out`](Self::out),
/// finished cases are kept in a journal beside it, so that the same job resumes a stopped sweep.
#[derive(Clone)]
#[non_exhaustive]
pub struct SweepJob {
    /// The scene.
    pub scene: Asset,
    /// What overrides or adds to the scene's own settings, in every case.
    pub options: MissionOptions,
    /// A script for each case, in place of the scene's.
    pub script: Option<Asset>,
    /// Flight rules, besides the scene's own. A case fails if one is ever broken.
    pub limits: Vec<Limit>,
    /// The epochs at which cases start.
    pub epochs: Option<EpochRange>,
    /// The time between those epochs. It is a day at first.
    pub step: Cadence,
    /// A CSV file of sites, with columns for latitude, longitude and perhaps a name.
    pub sites: Option<PathBuf>,
    /// The attributes to vary.
    pub vary: Vec<Variation>,
    /// A CSV file for the table.
    pub out: Option<PathBuf>,
    /// Runs only this part of the cases, and leaves the table to a later job with `merge`.
    pub shard: Option<Shard>,
    /// Whether to write the table from the shards' results, and run nothing.
    pub merge: bool,
}

/// What a [`SweepJob`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepOutcome {
    /// `Failed` if any case did not finish, or broke a flight rule. A shard leaves that judgement to the merge.
    pub verdict: Verdict,
    /// The rows of the table, or those of the shard.
    pub cases: Vec<CaseRecord>,
    /// The warnings that hold for all cases. Each case's own are in its message.
    pub warnings: Vec<Diagnostic>,
    /// Every file that the sweep read or that its scene names.
    pub inputs: Vec<String>,
}

impl SweepJob {
    /// A sweep of this scene, which has still to be given `epochs`, `sites` or `vary`.
    pub fn new(scene: Asset) -> Self {
        Self {
            scene,
            options: MissionOptions::default(),
            script: None,
            limits: Vec::new(),
            epochs: None,
            step: Cadence::of_seconds(86_400.0),
            sites: None,
            vary: Vec::new(),
            out: None,
            shard: None,
            merge: false,
        }
    }

    /// Runs the cases that have no result yet, and writes the table. Progress is in cases.
    pub fn run(&self, monitor: &Monitor) -> Result<SweepOutcome, Diagnostic> {
        let mut context = Context::recording_in(Inputs::frozen(), monitor);
        let study = self.study(&context.inputs)?;
        let out = Reserved::optional(&context.inputs, self.out.as_ref())?;
        context.warn(study.base.diagnostics());

        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let (mut journal, mut results) = (self.journal(&study)?, BTreeMap::new());
        if let Some(journal) = &mut journal {
            context.warn(journal.read(&mut results)?);
        }
        let own = shard.indices(study.plan.len());
        let missing: Vec<usize> = own.clone().filter(|index| !results.contains_key(index)).collect();
        if let Some(first) = missing.first().filter(|_| self.merge) {
            let (count, all, first, merge) = (missing.len(), own.len(), first + 1, Setting::Merge);
            let problem = format!("{count} of {all} cases have no result, from case {first} on");
            let remedy = format!("run the other shards, or leave out {merge} to run them here");
            return Err(Diagnostic::new(Code::Missing, format!("{problem}; {remedy}")));
        }
        if !missing.is_empty() {
            if missing.len() < own.len() {
                monitor.tell(Event::Resuming { left: missing.len(), total: own.len() });
            }
            journal.as_mut().map(|journal| journal.begin(shard)).transpose()?;
            results.extend(run_cases(&study, &missing, journal.as_ref(), monitor)?);
        }

        let record = |index| Some(CaseRecord::new(&study.plan, index, results.remove(&index)?));
        let cases: Vec<_> = own.filter_map(record).collect();
        let mut verdict = Verdict::default();
        if self.shard.is_none() {
            out.map(|name| table::write(name, &cases)).transpose()?;
            journal.map(Journal::remove).transpose()?;
            verdict = self.conclude(&cases);
        }
        Ok(SweepOutcome { verdict, cases, inputs: context.input_names(), warnings: context.warnings })
    }

    /// Reads all that the cases share, and refuses a sweep whose labels would be false.
    fn study(&self, inputs: &Inputs) -> Result<Study, Diagnostic> {
        let plan = Plan::new(self.sites.as_deref(), self.epochs, self.step, &self.vary)?;
        let mut base = Mission::open(&self.scene, &self.options)?;
        base.add_limits(&self.limits);
        let study = Study::new(plan, base, self.script.clone(), inputs);
        clashes::check(&study)?;
        study.check_limits()?;
        Ok(study)
    }

    /// None if the table goes to a pipe or to no file, since the journal lies beside it.
    fn journal<'a>(&self, study: &'a Study) -> Result<Option<Journal<'a>>, Diagnostic> {
        let (shard, merge, out) = (Setting::Shard, Setting::Merge, Setting::Out);
        match self.out.as_deref().filter(|path| !StagedFile::is_written_in_place(path)) {
            _ if self.merge && self.shard.is_some() => Err(Diagnostic::new(
                Code::Conflict,
                format!("{merge} gathers every shard; leave out {shard}"),
            )),
            Some(table) => Journal::open(table, Fingerprint::of(study)?, self.shard.is_some()).map(Some),
            None if self.merge || self.shard.is_some() => {
                let problem = format!("shards keep their results beside the table; give {out} a file");
                Err(Diagnostic::new(Code::Missing, problem))
            }
            None => Ok(None),
        }
    }

    fn conclude(&self, cases: &[CaseRecord]) -> Verdict {
        let (all, bad) = (cases.len(), cases.iter().filter(|case| case.status != Status::Ok).count());
        if bad == 0 {
            return Verdict::default();
        }
        let source =
            self.out.as_ref().map_or("each one's message".to_owned(), |out| out.display().to_string());
        let problem =
            format!("{bad} of {all} cases did not finish, or broke a flight rule; {source} says why");
        Verdict::new(Status::Failed, Diagnostic::new(Code::Fault, problem))
    }
}

fn run_cases(
    study: &Study,
    indices: &[usize],
    journal: Option<&Journal>,
    monitor: &Monitor,
) -> Result<Vec<(usize, CaseResult)>, Diagnostic> {
    let (done, total) = (AtomicUsize::new(0), Some(indices.len() as f64));
    monitor.progress(0.0, total)?;
    let finish = |index: &usize| {
        let (result, files) = study.run(*index, monitor)?;
        journal.map(|journal| journal.append(*index, &result, &files)).transpose()?;
        monitor.progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64, total)?;
        Ok((*index, result))
    };
    indices.par_iter().map(finish).collect()
}
