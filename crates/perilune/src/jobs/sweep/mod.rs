//! Many runs, one table.

mod axes;
mod case;
mod clashes;
mod fingerprint;
mod journal;
mod plan;
mod report;
mod sampling;
mod sites;
mod statistics;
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
use perilune_survey::Ellipse;
use rayon::prelude::*;
use serde::Serialize;

#[cfg(feature = "render")]
pub(super) use self::sites::read_sites;
pub use self::{
    axes::{EpochRange, Shard, Variation},
    statistics::{CaseStatistics, Spread, SweepStatistics},
    table::CaseRecord,
};
use self::{
    case::{CaseResult, Study},
    fingerprint::Fingerprint,
    journal::Journal,
    plan::Plan,
    report::Page,
    sampling::Sampling,
};
use super::{
    context::Context,
    monitor::{Event, Monitor},
    outputs::{Output, Reserved, unwritable},
    verdict::{Status, Verdict},
};

/// Runs a scene for each combination of a site, an epoch, attribute values and a random sample, on all of Rayon's threads.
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
    /// Scatters the touchdowns normally about each site. The ellipse's semi-axes are the standard deviations.
    pub disperse: Option<Ellipse>,
    /// Gives each sample's ground correlated errors of this RMS.
    pub dem_error_m: Option<f64>,
    /// The distance over which those errors are correlated. By default it is 20 m, or two pixels of the finest
    /// elevation model if that is more.
    pub dem_correlation_m: Option<f64>,
    /// Files that the samples take their ground from in turn, in place of random errors. Each holds a whole
    /// elevation model, or its errors alone.
    pub clones: Vec<PathBuf>,
    /// How many samples to draw for each site, epoch and combination of values. By default there is one for
    /// each clone, or else 100.
    pub samples: Option<usize>,
    /// The seed of the samples, which is 0 by default.
    pub seed: Option<u64>,
    /// A CSV file for the table.
    pub out: Option<PathBuf>,
    /// A CSV file for each figure's percentiles.
    pub percentiles: Option<PathBuf>,
    /// An HTML file for the figures' histograms and a map of the touchdowns.
    pub report: Option<PathBuf>,
    /// The command that the user gave, which the report records.
    pub command: Option<String>,
    /// Runs only this part of the cases, and leaves the files to a later job with `merge`.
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
    /// Each figure's percentiles, and the share of the cases that kept every flight rule. A shard has none.
    pub statistics: Option<SweepStatistics>,
    /// The warnings that hold for all cases. Each case's own are in its message.
    pub warnings: Vec<Diagnostic>,
    /// Every file that the sweep read or that its scene names.
    pub inputs: Vec<String>,
}

impl SweepJob {
    /// A sweep of this scene, which has still to be given something to vary or to sample.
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
            disperse: None,
            dem_error_m: None,
            dem_correlation_m: None,
            clones: Vec::new(),
            samples: None,
            seed: None,
            out: None,
            percentiles: None,
            report: None,
            command: None,
            shard: None,
            merge: false,
        }
    }

    /// Runs the cases that have no result yet, and writes the table. Progress is in cases.
    pub fn run(&self, monitor: &Monitor) -> Result<SweepOutcome, Diagnostic> {
        let mut context = Context::recording_in(Inputs::frozen(), monitor);
        let study = self.study(&context.inputs, monitor)?;
        let out = Reserved::optional(&context.inputs, self.out.as_ref())?;
        let percentiles = Reserved::optional(&context.inputs, self.percentiles.as_ref())?;
        let report = Reserved::optional(&context.inputs, self.report.as_ref())?;
        context.warn(study.base.diagnostics());
        context.warn(study.unreached_by_clones());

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
        let statistics = self.shard.is_none().then(|| SweepStatistics::of(&study.plan, &cases));
        if let Some(statistics) = &statistics {
            let (warnings, command) = (&context.warnings, self.command.as_deref());
            write(
                [out, percentiles, report],
                &Page { study: &study, cases: &cases, statistics, warnings, command },
            )?;
            journal.map(Journal::remove).transpose()?;
            verdict = self.conclude(&cases);
        }
        Ok(SweepOutcome {
            verdict,
            cases,
            statistics,
            inputs: context.input_names(),
            warnings: context.warnings,
        })
    }

    /// Reads all that the cases share, and refuses a sweep whose labels would be false.
    fn study(&self, inputs: &Inputs, monitor: &Monitor) -> Result<Study, Diagnostic> {
        let samples = self.sample_count()?;
        let mut plan = Plan::new(self.sites.as_deref(), self.epochs, self.step, &self.vary, samples)?;
        let mut base = Mission::open(&self.scene, &self.options)?;
        base.add_limits(&self.limits);
        plan.sampling = samples.map(|count| Sampling::new(self, count, &base, monitor)).transpose()?;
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

/// No file takes its name until all are whole.
fn write([table, percentiles, report]: [Option<Reserved>; 3], page: &Page) -> Result<(), Diagnostic> {
    let mut files = Vec::from_iter(table.map(|name| table::stage(name, page.cases)).transpose()?);
    if let Some(name) = percentiles {
        let text = page.statistics.csv().map_err(unwritable(name.path))?;
        files.push(name.stage(text)?);
    }
    if let Some(name) = report {
        files.push(name.stage(page.html()?)?);
    }
    files.iter_mut().try_for_each(Output::prepare)?;
    files.into_iter().try_for_each(Output::commit)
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
